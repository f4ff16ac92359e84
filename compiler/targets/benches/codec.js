// Times generated modules beside the JSON that they take and give, as ratios within one run.
// Usage: node benches/codec.js [SCHEME]...
import { load, vectors } from "../tests/web/support.js";

const names = process.argv.slice(2);
const rows = [];
for (const name of names.length ? names : ["mmx", "mm2", "dq1", "metroid", "recettear"]) {
  const { encode, decode, isValid } = await load(name);
  const lines = vectors(name).filter((line) => line.state && !line.canonical);
  const texts = lines.map((line) => JSON.stringify(line.state));
  /** @type {Record<string, (at: number) => unknown>} */
  const jobs = {
    encode: (at) => encode(lines[at]),
    decode: (at) => decode(lines[at]),
    isValid: (at) => isValid(lines[at]),
    "JSON.parse": (at) => JSON.parse(texts[at]),
  };
  /** @type {Record<string, number>} */
  const best = {};
  const calls = Math.ceil(2e5 / lines[0].password.length);
  for (let round = 0; round < 20; round++) {
    for (const [job, run] of Object.entries(jobs)) {
      const start = performance.now();
      for (let call = 0; call < calls; call++) run(call % lines.length);
      const ns = Math.round(((performance.now() - start) * 1e6) / calls);
      best[job] = Math.min(best[job] ?? ns, ns);
    }
  }
  rows.push({ name, ...best, "decode / parse": +(best.decode / best["JSON.parse"]).toFixed(2) });
}
console.log("Nanoseconds a call:");
console.table(rows);
