/**
 * @typedef {"input" | "symbol" | "length" | "check" | "range" | "refused" | "special" | "fault"} Kind
 * @typedef {{ kind: Kind, message: string, subject?: string, position?: number }} Fault
 *   A reason to refuse, which is cheaper to make than an error with its stack.
 */

/** Why a password or a state was refused. */
export class PasswordError extends Error {
  /** @param {Fault} fault */
  constructor(fault) {
    super(fault.message);
    this.name = "PasswordError";
    this.kind = fault.kind;
    this.subject = fault.subject;
    this.position = fault.position;
  }
}

/**
 * A value as a message shows it: short, and with nothing that a terminal would obey.
 * @param {unknown} value
 */
export function shown(value) {
  if (typeof value === "object" && value) return Array.isArray(value) ? "an array" : "an object";
  if (typeof value !== "string") return typeof value === "function" ? "a function" : String(value);
  const text = JSON.stringify(value.length > 40 ? value.slice(0, 40) + "…" : value);
  return text.replace(/\p{C}/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);
}

/**
 * @param {number} position Counted from 1.
 * @param {string} [character]
 * @returns {Fault}
 */
export function unknownSymbol(position, character) {
  const message = character
    ? `unknown symbol '${shown(character).slice(1, -1)}' at position ${position}`
    : `the symbol at position ${position} cannot stand there`;
  return { kind: "symbol", message, position };
}

/**
 * @param {number} found
 * @param {number} min
 * @param {number} max Zero where the password's content sets its length.
 * @returns {Fault}
 */
export function wrongLength(found, min, max) {
  const wanted = max ? ` instead of ${min === max ? max : `${min} to ${max}`}` : "";
  const message = `wrong length: ${found} symbol${found === 1 ? "" : "s"}${wanted}`;
  return { kind: "length", message };
}
