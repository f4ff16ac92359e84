// The generated module, under Node.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { OUT, VECTORS, load, local, parseLines, pwsc, vectors } from "./support.js";

const NAMES = readdirSync(VECTORS)
  .filter((file) => file.endsWith(".jsonl"))
  .map((file) => basename(file, ".jsonl"));

/** A value with every integer as digits, whether it was a number, a bigint or digits. @param {unknown} value */
const plain = (value) =>
  JSON.parse(
    JSON.stringify(value, (_, part) => (/^(number|bigint)$/.test(typeof part) ? `${part}` : part)),
  );

for (const name of NAMES) {
  test(`${name}: every vector`, async () => {
    const api = await load(name);
    for (const line of vectors(name)) {
      assert.equal(api.isValid(line), !line.error, line.password);
      if (line.error) {
        /** @type {unknown} */
        let refusal;
        try {
          refusal = api.decode(line).special;
        } catch (error) {
          refusal = error instanceof api.PasswordError;
        }
        assert.ok(refusal, line.password);
        continue;
      }
      const { state, salt, canonical } = api.decode(line);
      assert.deepEqual(
        plain([state, salt, canonical]),
        plain([line.state, line.salt, line.canonical]),
      );
      assert.equal(api.encode(line).password, line.canonical ?? line.password);
      assert.deepEqual(api.decodeSymbols(api.encodeSymbols(line), line.key).state, state);
    }
  });
}

/** Ways in which people retype a password, rightly or wrongly. @type {((text: string) => string)[]} */
const RETYPED = [
  (text) => `\uFEFF ${[...text].join("\t")}\r\n`,
  (text) => text.toLowerCase(),
  (text) => text.replace(/[ -]/g, ""),
  (text) => text.replace(/[ -]/g, ", "),
  (text) => text.replace(/[!-~]/g, (c) => String.fromCharCode(c.charCodeAt(0) + 0xfee0)),
  (text) => text.normalize("NFD"),
  (text) => text.normalize("NFD").replace(/\u3099/g, "゛"),
  (text) => text.split(" ").reverse().join(" "),
  (text) => text.slice(0, -1),
  (text) => text.repeat(40),
  (text) => `${text.slice(0, 3)}😂${text.slice(3)}`,
  () => "",
];

for (const name of ["mmx", "mm2", "dq1", "metroid", "punch-out", "zelda-oracle", "castlevania3"]) {
  test(`${name}: reads as the command does`, async () => {
    const api = await load(name);
    const lines = vectors(name)
      .slice(0, 20)
      .flatMap(({ password, key }) =>
        RETYPED.map((retype) => ({ password: retype(password), key })),
      );
    const input = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
    /** @type {string} */
    let output;
    try {
      output = pwsc(["decode", name, "--batch"], input);
    } catch (error) {
      output = /** @type {{ stdout: string }} */ (error).stdout;
    }
    const expected = parseLines(output);
    assert.equal(expected.length, lines.length);
    lines.forEach((line, at) => {
      const { error } = expected[at];
      if (error) assert.throws(() => api.decode(line), { message: error });
      else assert.deepEqual(api.decode(line), expected[at]);
    });
  });
}

test("every type, with defaults and wide numbers", async () => {
  const { encode, decode } = await load(local("everything"));
  const state = {
    depth: -5,
    score: 2 ** 40 - 1,
    fortune: 2n ** 63n + 1n,
    badge: "é",
    name: "Z Aé",
    pet: "dog",
    bonus: 0,
    party: [{ level: 9, poisoned: true }],
    place: { cave: { floor: 2 } },
    map: [
      [false, true],
      [false, false],
    ],
  };
  assert.deepEqual(decode(encode({ state })).state, state);
  const sparse = decode(encode({ state: { party: [{}], place: "cave", name: "Ｚe\u0301" } })).state;
  assert.deepEqual(
    [sparse?.fortune, sparse?.party, sparse?.place, sparse?.name, sparse?.pet],
    [2n ** 64n - 1n, [{ level: 3, poisoned: false }], { cave: { floor: 1 } }, "Zé", null],
  );
  for (const seed of [0n, 7n, 2n ** 40n + 5n]) {
    const printed = pwsc(["encode", local("everything"), "--seed", `${seed}`]);
    assert.equal(encode({ seed }).password, printed.trim());
  }
});

test("bad input is named", async () => {
  const { encode, decode, decodeSymbols } = await load(local("everything"));
  /** @type {[any, string][]} */
  const cases = [
    [{ dpeth: 1 }, 'state: unknown name "dpeth"; did you mean "depth"?'],
    [{ depth: 6 }, "state.depth: 6 is outside -5 to 5"],
    [{ depth: 1.5 }, "state.depth: expected a whole number from -5 to 5, not 1.5"],
    [
      { fortune: 2 ** 60 },
      "state.fortune: a number this large has lost digits; give it as a bigint or a string",
    ],
    [{ name: "abc" }, 'state.name: "a" is not in its alphabet'],
    [{ name: "ABCDE" }, "state.name: expected 0 to 4 symbols, not 5"],
    [{ pet: "hamster" }, 'state.pet: unknown name "hamster"; the choices are cat, dog'],
    [{ party: [{}, { level: 0 }] }, "state.party[1].level: 0 is outside 1 to 9"],
    [{ party: [{}, {}, {}, {}] }, "state.party: expected 0 to 3 items, not 4"],
    [{ place: { cave: {}, town: {} } }, "state.place: expected exactly one variant"],
    [{ map: [undefined, [true, 1]] }, "state.map[1][1]: expected true or false, not 1"],
    [[], "state: expected an object, not an array"],
  ];
  for (const [state, message] of cases) {
    assert.throws(() => encode({ state }), { name: "PasswordError", kind: "input", message });
  }
  for (const wrong of /** @type {any[]} */ ([undefined, null, 5, []])) {
    assert.throws(() => encode(wrong), { kind: "input" });
    assert.throws(() => decode(wrong), { kind: "input" });
    assert.throws(() => decodeSymbols(wrong), { name: "PasswordError" });
  }
  assert.throws(() => encode(/** @type {any} */ ({ depth: 1 })), { kind: "input" });
  assert.throws(() => decode("AB\u001b"), { kind: "symbol", position: 3, message: /u001b/ });
});

test("hostile names and comments stay data", async () => {
  const { encode, decode } = await load(local("hostile"));
  const json =
    '{"__proto__":["__proto__","valueOf"],"constructor":{"__proto__":{"constructor":3}},' +
    '"class":false,"length":{"prototype":1,"State":"NaN"}}';
  assert.equal(JSON.stringify(decode(encode({ state: JSON.parse(json) })).state), json);
  assert.match(JSON.stringify(decode(encode({ state: {} })).state), /^{"__proto__":\[\],/);
  assert.throws(() => encode({ state: { class: true, length: { prototype: 1 } } }), {
    kind: "refused",
    message: /^<\/script><b>bold<\/b> \$& /,
  });
  assert.equal("hacked" in globalThis, false);
});

test("the declarations are sound and catch mistakes", () => {
  const usage = `
    import * as mmx from "./mmx.mjs";
    import * as all from "./everything.mjs";
    import * as boxing from "./punch-out.mjs";
    const { state, salt } = mmx.decode("6385-5336-5364");
    const weapons: mmx.Weapons[] = state.weapons;
    const text: string = mmx.encode({ state: { ...state, weapons }, salt }).password;
    const fortune: bigint = all.decode({ password: text }).state.fortune;
    all.encode({ state: { fortune: "5", pet: null, place: { cave: {} }, party: [{}] }, seed: fortune });
    const bout = boxing.decode(text);
    if (bout.special === undefined) bout.state.wins.toFixed();
    // @ts-expect-error: there is no such weapon
    mmx.encode({ state: { weapons: ["banana"] } });
    // @ts-expect-error: a special has no state
    bout.state.wins;
  `;
  writeFileSync(join(OUT, "usage.mts"), usage);
  const files = ["usage.mts", ...[...NAMES, "hostile"].map((name) => `${name}.d.mts`)];
  const program = ts.createProgram(
    files.map((file) => join(OUT, file)),
    { strict: true, module: ts.ModuleKind.NodeNext, types: [], lib: ["lib.es2020.d.ts"] },
  );
  const problems = ts.getPreEmitDiagnostics(program);
  const words = (/** @type {ts.Diagnostic} */ { file, messageText }) =>
    `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
  assert.deepEqual(problems.map(words), []);
});
