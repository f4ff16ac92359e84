// Checks JSON values on their way into a program. Each `path` names the value in messages, with
// `[]` for the indexes that `AT` holds.
import { PasswordError, shown } from "./errors.js";

/** The index of each array that is being read, the outermost first. @type {number[]} */
export const AT = [];

/**
 * @param {string} path
 * @param {string} problem
 * @returns {never}
 */
export function refuse(path, problem) {
  let depth = 0;
  const subject = path.replace(/\[\]/g, () => `[${AT[depth++]}]`);
  throw new PasswordError({ kind: "input", message: `${subject}: ${problem}`, subject });
}

/** @type {(value: unknown, wanted: string, path: string) => never} */
export const expected = (value, wanted, path) =>
  refuse(path, `expected ${wanted}, not ${shown(value)}`);

/**
 * How many slips turn one text into another, an exchange of neighbours being one.
 * @param {string} a
 * @param {string} b
 */
function slips(a, b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = (rows[i] = [i]);
    for (let j = 1; j <= b.length; j++) {
      const changed = rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]);
      const crossed = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(changed, row[j - 1] + 1, rows[i - 1][j] + 1);
      if (crossed) row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
  }
  return rows[a.length][b.length];
}

/**
 * Refuses a name, and offers the nearest known one or lists a few.
 * @param {unknown} name
 * @param {Iterable<string>} known
 * @param {string} path
 * @returns {never}
 */
export function unknownName(name, known, path) {
  if (typeof name !== "string") expected(name, "a name", path);
  const names = [...known];
  let hint = names.length && names.length <= 12 ? `; the choices are ${names.join(", ")}` : "";
  let fewest = Math.max(1, (name.length / 3) | 0) + 1;
  for (const other of names) {
    if (Math.abs(other.length - name.length) >= fewest) continue;
    const count = slips(name.toLowerCase(), other.toLowerCase());
    if (count < fewest) [fewest, hint] = [count, `; did you mean "${other}"?`];
  }
  refuse(path, `unknown name ${shown(name)}${hint}`);
}

/**
 * Each name with its code, which is its position unless the codes are given.
 * @param {string[]} names
 * @param {number[]} [codes]
 * @returns {Map<string, number>}
 */
export const byName = (names, codes) => new Map(names.map((name, i) => [name, codes?.[i] ?? i]));

/** @type {(names: Map<string, number>) => string[]} */
export function byCode(names) {
  const list = [];
  for (const [name, code] of names) list[code] = name;
  return list;
}

/** @type {(value: unknown, names: Map<string, number>, path: string) => number} */
export const toCode = (value, names, path) =>
  names.get(/** @type {string} */ (value)) ?? unknownName(value, names.keys(), path);

/** @type {(value: unknown, path: string) => number} */
export const toBool = (value, path) =>
  typeof value === "boolean" ? +value : expected(value, "true or false", path);

/**
 * An integer of any size, which may come as a number, a bigint or a string of digits.
 * @param {unknown} value
 * @param {number | bigint} min
 * @param {number | bigint} max
 * @param {string} path
 */
export function toBig(value, min, max, path) {
  const digits = typeof value === "string" && /^-?\d{1,40}$/.test(value);
  if (!digits && typeof value !== "bigint" && !Number.isInteger(value)) {
    expected(value, `a whole number from ${min} to ${max}`, path);
  }
  const number = BigInt(/** @type {string | number | bigint} */ (value));
  if (number < min || number > max) refuse(path, `${number} is outside ${min} to ${max}`);
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    refuse(path, "a number this large has lost digits; give it as a bigint or a string");
  }
  return number;
}

/** @type {(value: any, min: number, max: number, path: string) => number} */
export const toInt = (value, min, max, path) =>
  Number.isInteger(value) && value >= min && value <= max
    ? value
    : Number(toBig(value, min, max, path));

/** @type {(value: any, path: string) => Record<string, unknown>} */
export const toRecord = (value, path) =>
  typeof value === "object" && value && !Array.isArray(value)
    ? value
    : expected(value, "an object", path);

/** @type {(value: unknown, min: number, max: number, path: string) => unknown[]} */
export function toList(value, min, max, path) {
  if (!Array.isArray(value)) expected(value, "an array", path);
  if (value.length < min || value.length > max) {
    const wanted = min === max ? max : `${min} to ${max}`;
    refuse(path, `expected ${wanted} items, not ${value.length}`);
  }
  return value;
}

/**
 * The name and the fields of a variant, which is a name or an object of one member.
 * @type {(value: unknown, path: string) => [unknown, unknown]}
 */
export function toVariant(value, path) {
  if (typeof value === "string") return [value, undefined];
  const members = Object.entries(toRecord(value, path));
  return members.length === 1 ? members[0] : refuse(path, "expected exactly one variant");
}

/**
 * One 32-bit word of a set of flags.
 * @type {(value: unknown, names: Map<string, number>, word: number, path: string) => number}
 */
export function toFlags(value, names, word, path) {
  if (!Array.isArray(value)) expected(value, "an array of names", path);
  let bits = 0;
  for (let at = 0; at < value.length; at++) {
    const bit = toCode(value[at], names, path);
    if (bit >> 5 !== word) continue;
    if ((bits >> bit) & 1) refuse(path, `${shown(value[at])} is given twice`);
    bits |= 1 << bit;
  }
  return bits;
}

/**
 * Adds the names in one word of a set of flags to a list.
 * @type {(list: string[], bits: number, names: string[], word: number) => string[]}
 */
export function fromFlags(list, bits, names, word) {
  for (; bits; bits &= bits - 1) list.push(names[32 * word + 31 - Math.clz32(bits & -bits)]);
  return list;
}

/** How many bits of a word are set. @param {number} word */
export function ones(word) {
  word -= (word >>> 1) & 0x55555555;
  word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
  return Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/**
 * The members of an object, each at the code of its name.
 * @param {unknown} value @param {Map<string, number>} names @param {string} path
 */
export function toMembers(value, names, path) {
  const members = new Array(names.size);
  if (value === undefined) return members;
  const record = toRecord(value, path);
  for (const name in record) members[toCode(name, names, path)] = record[name];
  return members;
}
