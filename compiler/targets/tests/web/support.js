// What the tests and the benchmark share. The command under test is $PWSC, or the debug build.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** @typedef {typeof import("../../src/js/runtime/api.js")} Api */

export const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));
export const VECTORS = join(ROOT, "tests/vectors");
/** Where generated files and screenshots are left, to be looked at. */
export const OUT = join(ROOT, "target/web");

/** A scheme that lies beside the tests. @param {string} name */
export const local = (name) => fileURLToPath(new URL(`${name}.pws`, import.meta.url));

/** @type {(words: string[], input?: string) => string} */
export function pwsc(words, input) {
  mkdirSync(OUT, { recursive: true });
  const command = process.env.PWSC ?? join(ROOT, "target/debug/pwsc");
  return execFileSync(command, words, { cwd: OUT, encoding: "utf8", input, stdio: "pipe" });
}

/** Generates a scheme's module, and loads it. @type {(scheme: string) => Promise<Api>} */
export function load(scheme) {
  const file = `${basename(scheme, ".pws")}.mjs`;
  const pinned = join(ROOT, `tests/schemes/${scheme}.pws`);
  pwsc(["gen", existsSync(pinned) ? pinned : scheme, "--lang", "js", "-o", file]);
  return import(pathToFileURL(join(OUT, file)).href);
}

/** JSON Lines, with long integers kept whole as strings of digits. @type {(text: string) => any[]} */
export function parseLines(text) {
  const exact = text.replace(/"(?:[^"\\]|\\.)*"|(-?\d{16,})/g, (all, n) => (n ? `"${n}"` : all));
  return exact.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

/** @param {string} name */
export const vectors = (name) => parseLines(readFileSync(join(VECTORS, `${name}.jsonl`), "utf8"));
