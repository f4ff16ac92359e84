// Times one scheme's generated module, and prints nanoseconds to encode, decode, reject and read
// messy input. Its arguments are the module, `text` or `block`, and the three files of inputs.
import { readFileSync } from "node:fs";
import process from "node:process";
import { pathToFileURL } from "node:url";

const BUDGET_MS = 600;

const [path = "", form, ...files] = process.argv.slice(2);
const { encode, decode, isValid, encodeSymbols, decodeSymbols } = await import(
  pathToFileURL(path).href
);
const block = form === "block";

/** @param {string} file */
function load(file) {
  const bytes = readFileSync(file);
  const inputs = [];
  for (let at = 0; at < bytes.length; at += bytes.readUInt32LE(at) + 5) {
    inputs.push(bytes.subarray(at + 4, at + 4 + bytes.readUInt32LE(at)));
  }
  return inputs;
}

const [valid = [], invalid = [], messy = []] = files.map(load);
const [write, read] = block ? [encodeSymbols, decodeSymbols] : [encode, decode];
const passwords = block ? valid : valid.map(String);

/** @type {[unknown[], (input: unknown) => unknown][]} */
const jobs = [
  [passwords.map((password) => read(password)), write],
  [passwords, read],
  [invalid.map((bytes) => bytes.toString(block ? "hex" : "utf8")), (text) => !isValid(text)],
  [messy.map(String), read],
];

const best = jobs.map(() => NaN);
for (const begun = performance.now(); performance.now() - begun < BUDGET_MS;) {
  jobs.forEach(([inputs, call], job) => {
    const start = performance.now();
    if (!inputs.every((input) => call(input))) throw new Error(`job ${job} went wrong`);
    const time = ((performance.now() - start) * 1e6) / inputs.length;
    if (inputs.length > 0 && !((best[job] ?? NaN) < time)) best[job] = time;
  });
}
process.stdout.write(`${best.join(" ")}\n`);
