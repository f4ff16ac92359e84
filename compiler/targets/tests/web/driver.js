// For each argument STEM, puts the queries of STEM.jsonl to STEM.mjs. `tests/src/js.rs` runs it.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { parseLines } from "./support.js";

/** @type {(api: import("./support.js").Api, query: any) => object} */
function answer(api, query) {
  try {
    if (query.state) return { ...api.encode(query), symbols: api.encodeSymbols(query) };
    const result = query.symbols ? api.decodeSymbols(query.symbols, query.key) : api.decode(query);
    return result.special ? { kind: "special", message: result.special, detail: 0 } : result;
  } catch (error) {
    if (!(error instanceof api.PasswordError)) throw error;
    const { kind, message, position } = error;
    return { kind, message, detail: position ?? Number(/\d+/.exec(message)?.[0] ?? 0) % 2 ** 32 };
  }
}

for (const stem of process.argv.slice(2)) {
  const api = await import(pathToFileURL(`${stem}.mjs`).href);
  for (const query of parseLines(readFileSync(`${stem}.jsonl`, "utf8"))) {
    const plain = (/** @type {string} */ _, /** @type {unknown} */ value) =>
      typeof value === "bigint" ? `${value}` : value;
    console.log(JSON.stringify(answer(api, query), plain));
  }
}
