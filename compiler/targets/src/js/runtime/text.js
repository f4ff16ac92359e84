// Reads and prints passwords from the same tables, and in the same way, as the Rust runtime.
import { unknownSymbol } from "./errors.js";

/**
 * @import { Fault } from "./errors.js"
 * @import { Form } from "./codec.js"
 * @typedef {object} Tables The fields of `pws_runtime::text::Tables`, with its pool as strings.
 * @property {number} cells The number of cells in a grid.
 * @property {number} columns
 * @property {number[]} alphabets
 * @property {number[]} folds
 * @property {number[]} edges
 * @property {number[]} gaps
 * @property {string[]} strings
 * @property {number[]} quick
 * @property {number} window
 * @property {number} windowLength
 */

const NONE = 0xffff;
const SKIP = 0xfffe;

/**
 * The first row from `low` to `high` whose key is not below the given one.
 * @type {(keys: Int32Array, key: number, low: number, high: number) => number}
 */
function search(keys, key, low, high) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keys[middle] < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One column of a flat table. @type {(table: number[], width: number, at: number) => Int32Array} */
const column = (table, width, at) => Int32Array.from(table.filter((_, i) => i % width === at));

/**
 * @param {Tables} tables
 * @returns {Form}
 */
export function textForm(tables) {
  const { cells, columns, alphabets, folds, edges, gaps, strings, window, windowLength } = tables;
  const quick = Uint16Array.from(tables.quick);
  const rows = alphabets.length / 4;
  const [foldEnds, nodes, edgeEnds] = [
    column(folds, 3, 1),
    column(edges, 5, 0),
    column(edges, 5, 2),
  ];
  /** @type {(keys: Int32Array, length: number) => Int32Array} */
  const firstRows = (keys, length) =>
    Int32Array.from({ length }, (_, key) => search(keys, key, 0, keys.length));
  const asciiFolds = firstRows(foldEnds, 128);
  const firstEdges = firstRows(nodes, nodes[nodes.length - 1] + 2);

  /**
   * Reads text in which each character is a whole symbol or nothing; gives -1 for any other.
   * @param {string} text
   * @param {Int32Array} symbols
   */
  function readQuickly(text, symbols) {
    let count = 0;
    for (let at = 0, row = 0; at < text.length; at++) {
      let entry = text.charCodeAt(at);
      if (entry >= 128) {
        if (entry < window || entry >= window + windowLength) return -1;
        entry += 128 - window;
      }
      const code = quick[alphabets[4 * row + 3] + entry];
      if (code === NONE) return -1;
      if (code === SKIP) continue;
      symbols[count++] = code;
      if (++row === rows) row = 0;
    }
    return count;
  }

  /**
   * Reads any text. In a grid, the symbols are the names of rows and columns by turns.
   * @param {string} text
   * @param {Int32Array} symbols
   * @returns {[number, string?]} The count, and the character at which reading stopped.
   */
  function readSlowly(text, symbols) {
    const units = [];
    const origins = [];
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      let row = 3 * (unit < 128 ? asciiFolds[unit] : search(foldEnds, unit, 0, foldEnds.length));
      if (row === folds.length || folds[row] > unit) units.push(unit);
      for (; row < folds.length && folds[row] <= unit && folds[row + 2]; row += 3) {
        units.push(folds[row + 2] + unit - folds[row]);
      }
      while (origins.length < units.length) origins.push(at);
    }
    let count = 0;
    for (let at = 0; at < units.length; count++) {
      const origin = origins[at];
      let node = alphabets[4 * (count % rows)];
      let symbol = NONE;
      do {
        const unit = units[at];
        const row = 5 * search(edgeEnds, unit, firstEdges[node], firstEdges[node + 1]);
        if (edges[row] !== node || edges[row + 1] > unit) break;
        symbol = edges[row + 3] + unit - edges[row + 1];
        node = edges[row + 4];
      } while (++at < units.length && node);
      if (symbol >= NONE) return [count, [...text.slice(origin, origin + 2)][0]];
      symbols[count] = symbol;
    }
    return [count];
  }

  // One name more than a grid has cells is sure to repeat one.
  const names = new Int32Array(columns && 2 * cells + 2);

  /** @type {Form["read"]} */
  function read(text, symbols) {
    const into = columns ? names : symbols;
    let count = quick.length ? readQuickly(text, into) : -1;
    let stop;
    if (count < 0) [count, stop] = readSlowly(text, into);
    if (!columns) return stop ? unknownSymbol(count + 1, stop) : count;
    symbols.fill(0);
    for (let position = 1; 2 * position <= count; position++) {
      const cell = names[2 * position - 2] * columns + names[2 * position - 1];
      if (symbols[cell]) {
        const message = `the cell at position ${position} is named twice`;
        return { kind: "symbol", message, position };
      }
      symbols[cell] = 1;
    }
    return stop || count % 2 ? unknownSymbol((count >> 1) + 1, stop) : cells;
  }

  /** @type {(row: number, code: number) => string} */
  const spelling = (row, code) => strings[alphabets[4 * row + 1] + code];
  const between = gaps.length ? gaps.map((gap) => strings[gap]) : [""];

  /** @type {Form["print"]} */
  function print(symbols, count) {
    let text = strings[0];
    for (let at = 0, printed = 0; at < count; at++) {
      if (columns && !symbols[at]) continue;
      if (printed) text += between[printed % between.length];
      printed++;
      if (columns) text += spelling(0, (at / columns) | 0) + spelling(1, at % columns);
      else text += spelling(at % rows, symbols[at]);
    }
    return text + strings[1];
  }

  /** @type {Form["has"]} */
  function has(position, code) {
    const row = position % rows;
    return columns ? code < 2 : code < alphabets[4 * row + 2] && spelling(row, code) !== "";
  }

  return { read, print, has };
}
