// Text fields, such as a hero's name, cut into symbols as `pws_compiler::text::Speller` does.
import { shown } from "./errors.js";
import { expected, refuse } from "./values.js";

/**
 * Takes the longest match for as long as there is one, and gives the rest of the text.
 * @param {Map<string, number>} index
 * @returns {(text: string, codes: number[]) => string}
 */
function taker(index) {
  let longest = 0;
  for (const key of index.keys()) longest = Math.max(longest, key.length);
  return (text, codes) => {
    let at = 0;
    for (let length = longest; length && at < text.length;) {
      const code = index.get(text.slice(at, at + length));
      if (code === undefined) length--;
      else [at, length, codes[codes.length]] = [at + length, longest, code];
    }
    return text.slice(at);
  };
}

/**
 * Makes the function that gives the codes of a text of `min` to `max` symbols.
 * @param {Map<string, number>} exact The alphabet.
 * @param {Record<string, string>} folds What characters are compared as, when no match is exact.
 * @returns {(value: unknown, min: number, max: number, path: string) => number[]}
 */
export function speller(exact, folds) {
  const loosen = (/** @type {string} */ text) => [...text].map((c) => folds[c] ?? c).join("");
  const loose = new Map([...exact].reverse().map(([spelling, code]) => [loosen(spelling), code]));
  const [takeExact, takeLoose] = [taker(exact), taker(loose)];

  /** @type {(text: string, path: string) => number[]} */
  function spell(text, path) {
    /** @type {number[][]} */
    const [plain, codes, all] = [[], [], []];
    if (!takeExact(text, plain)) return plain;
    const composed = text.normalize("NFC");
    let rest = takeExact(composed, codes);
    if (rest && loose.size === exact.size && !takeLoose(loosen(composed), all)) return all;
    while (rest) {
      const [character] = rest;
      if (takeLoose(loosen(character), codes)) {
        refuse(path, `${shown(character)} is not in its alphabet`);
      }
      rest = takeExact(rest.slice(character.length), codes);
    }
    return codes;
  }

  return (value, min, max, path) => {
    if (typeof value !== "string") expected(value, "a string", path);
    const codes = spell(value, path);
    if (codes.length < min || codes.length > max) {
      const wanted = min === max ? max : `${min} to ${max}`;
      refuse(path, `expected ${wanted} symbols, not ${codes.length}`);
    }
    return codes;
  };
}

/**
 * @param {string[]} spellings Each symbol, at its code.
 * @param {Int32Array} memory
 * @param {number} at
 * @param {number} length
 */
export function fromText(spellings, memory, at, length) {
  let text = "";
  for (let i = 0; i < length; i++) text += spellings[memory[at + i]];
  return text;
}
