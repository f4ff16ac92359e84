// The public functions, around a scheme's generated programs.
import { PasswordError, unknownSymbol, wrongLength } from "./errors.js";
import { expected, fromFlags, toBig, toRecord, unknownName } from "./values.js";

/**
 * @import { Fault, Kind } from "./errors.js"
 * @typedef {Record<string, unknown>} Fields
 * @typedef {{ state?: Fields, salt?: Fields, key?: Fields, seed?: number | bigint }} Plain
 * @typedef {{ password: string, key?: Fields }} Written
 * @typedef {object} Decoded
 * @property {Fields} [state]
 * @property {Fields} [salt]
 * @property {string | null} [canonical]
 * @property {string[]} [warnings]
 * @property {string} [special]
 *
 * @typedef {object} Form How symbols are written.
 * @property {(text: string, symbols: Int32Array) => number | Fault} read Gives the count, which
 *   may exceed the room. After a fault, the symbols before it are in place.
 * @property {(symbols: ArrayLike<number>, count: number) => string} print
 * @property {(position: number, code: number) => boolean} has
 *
 * @typedef {object} Registers The scalars that programs take and give.
 * @property {number} length
 * @property {number} warnings
 * @property {number} alias
 * @property {number} shunned
 * @property {number} seeded
 * @property {number} seed
 * @property {number} attempt
 * @property {number} detail
 *
 * @typedef {object} Parts What is generated. A program gives -1, or the site at which it stopped.
 * @property {Form} form
 * @property {Registers} io
 * @property {Int32Array} typed The symbols that the decoder takes.
 * @property {Int32Array} printed The symbols that the encoder gives.
 * @property {number} min The fewest symbols.
 * @property {number} attempts
 * @property {[kind: Kind, subject: string, message: string, salted: number][]} sites
 * @property {string[]} warnings
 * @property {() => number} encoder
 * @property {() => number} decoder
 * @property {() => number} chooser
 * @property {(state: unknown) => void} putState
 * @property {(salt: unknown) => void} putSalt
 * @property {(key: unknown) => void} putKey
 * @property {() => Fields} getState
 * @property {() => Fields} getSalt
 */

const MEMBERS = ["state", "salt", "key", "seed"];

/** @param {Parts} parts */
export function codec(parts) {
  const { form, io, typed, printed, min, attempts, sites, encoder, decoder, chooser } = parts;
  const { putState, putSalt, putKey, getState, getSalt } = parts;
  const max = typed.length;

  /** @type {(site: number) => Fault} */
  function fault(site) {
    const [kind, subject, message] = sites[site];
    const detail = io.detail >>> 0;
    if (kind === "length") return wrongLength(detail, 0, 0);
    if (kind === "symbol") return unknownSymbol(detail);
    if (kind !== "special") return { kind, subject, message: message.replace("{}", `${detail}`) };
    return { kind, subject, message: `the password would be the special \`${subject}\`` };
  }

  /** @param {number} attempt */
  function tryEncoding(attempt) {
    io.attempt = attempt;
    chooser();
    return encoder();
  }

  /** Leaves a password in `printed`, and gives its length. @param {Plain} line */
  function runEncoder(line) {
    if (toRecord(line, "the argument").state === undefined) {
      // Bare fields would otherwise be ignored, and give the password of an empty state.
      for (const name in line)
        if (!MEMBERS.includes(name)) unknownName(name, MEMBERS, "the argument");
    }
    putState(line.state);
    putSalt(line.salt);
    putKey(line.key);
    io.seeded = io.seed = 0;
    if (line.seed !== undefined) {
      const seed = toBig(line.seed, 0, 0xffffffffffffffffn, "seed");
      io.seeded = 1;
      io.seed = Number(BigInt.asIntN(32, seed ^ (seed >> 32n)));
    }
    // The first salt that is not shunned; or else the first that works; or else the first error.
    let best = -1;
    let site = 0;
    for (
      let attempt = 0;
      attempt < attempts && (site < 0 || !attempt || sites[site][3]);
      attempt++
    ) {
      site = tryEncoding(attempt);
      if (site < 0 && !io.shunned) return min < max ? io.length : max;
      if (site < 0 && best < 0) best = attempt;
    }
    if (site < 0 || sites[site][3]) site = tryEncoding(Math.max(best, 0));
    if (site >= 0) throw new PasswordError(fault(site));
    return min < max ? io.length : max;
  }

  /**
   * Runs the decoder on `typed`, unless reading has already failed.
   * @type {(count: number | Fault, key: unknown) => number | Fault}
   */
  function runDecoder(count, key) {
    putKey(key);
    if (typeof count !== "number") return count;
    if (count < min || count > max) return wrongLength(count, min, max);
    io.length = count;
    return decoder();
  }

  /** @type {(line: string | Written) => number | Fault} */
  function readLine(line) {
    const password = typeof line === "object" ? line?.password : line;
    if (typeof password !== "string") expected(password, "a string", "password");
    return form.read(password, typed);
  }

  /** @type {(line: string | Written) => Fields | undefined} */
  const keyOf = (line) => (typeof line === "string" ? undefined : line.key);

  /** @type {<T extends object>(result: T) => T & { warnings?: string[] }} */
  function withWarnings(result) {
    if (!io.warnings) return result;
    // Copying the result with a spread would take longer than all the rest of a call.
    /** @type {typeof result & { warnings?: string[] }} */
    const warned = result;
    warned.warnings = fromFlags([], io.warnings, parts.warnings, 0);
    return warned;
  }

  /** @type {(count: number | Fault, key: Fields | undefined) => Decoded} */
  function decoded(count, key) {
    const site = runDecoder(count, key);
    if (typeof site !== "number") throw new PasswordError(site);
    if (site >= 0) {
      if (sites[site][0] === "special") return { special: sites[site][1] };
      throw new PasswordError(fault(site));
    }
    /** @type {Decoded} */
    const result = withWarnings({ state: getState(), salt: getSalt() });
    if (io.alias) {
      try {
        result.canonical = form.print(printed, runEncoder({ ...result, key }));
      } catch (error) {
        // A game may take a password for a state that it prints none for.
        if (!(error instanceof PasswordError)) throw error;
        result.canonical = null;
      }
    }
    return result;
  }

  return {
    /** @param {Plain} line */
    encode: (line) => withWarnings({ password: form.print(printed, runEncoder(line)) }),

    /** @param {string | Written} line */
    decode: (line) => decoded(readLine(line), keyOf(line)),

    /** @param {string | Written} line */
    isValid: (line) => runDecoder(readLine(line), keyOf(line)) === -1,

    /** @param {Plain} line */
    encodeSymbols: (line) => Array.from(printed.subarray(0, runEncoder(line))),

    /** @type {(symbols: ArrayLike<number>, key?: Fields) => Decoded} */
    decodeSymbols(symbols, key) {
      if (!Array.isArray(symbols) && !ArrayBuffer.isView(symbols)) {
        expected(symbols, "an array of numbers", "symbols");
      }
      const fits = symbols.length >= min && symbols.length <= max;
      for (let at = 0; fits && at < symbols.length; at++) {
        const code = symbols[at];
        const known = Number.isInteger(code) && code >= 0 && form.has(at, code);
        if (!known) return decoded(unknownSymbol(at + 1), key);
        typed[at] = code;
      }
      return decoded(symbols.length, key);
    },
  };
}
