// The generated pages, in headless Chromium. Screenshots are left in `target/web`.
import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { OUT, ROOT, local, pwsc, vectors } from "./support.js";

const GAMES = ["mmx", "mm2", "dq1", "zelda-oracle"];
const ICONS = join(ROOT, "examples/icons/icons.pws");
const OTHERS = [
  "castlevania3",
  "faxanadu",
  "punch-out",
  ICONS,
  local("everything"),
  local("hostile"),
];
pwsc(["gen", ...GAMES, ...OTHERS, "--lang", "html", "-o", "site"]);

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});
const context = await browser.newContext({
  offline: true,
  permissions: ["clipboard-read", "clipboard-write"],
});
const page = await context.newPage();
after(() => browser.close());

/** @type {string[]} */
const complaints = [];
page.on("pageerror", (error) => complaints.push(`${error.stack}`));
page.on("console", (message) => complaints.push(message.text()));
page.on(
  "request",
  (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()),
);
afterEach(() => assert.deepEqual(complaints.splice(0), []));

const open = (/** @type {string} */ name) =>
  page.goto(pathToFileURL(join(OUT, "site", `${name}.html`)).href);
const field = page.locator("#password");
const status = () => page.locator("#status").innerText();
const input = (/** @type {string} */ name) => page.locator(`[name="${name}"]`);
const button = (/** @type {string} */ name) =>
  page.locator("#panel").getByRole("button", { name, exact: true });

/** Each control's name and what it should show, for a value. @type {(path: string, value: any, flags: string[]) => [string, any][]} */
function controls(path, value, flags) {
  if (flags.includes(path) || typeof value !== "object") return [[path, value]];
  if (Array.isArray(value)) return value.flatMap((v, at) => controls(`${path}[${at}]`, v, flags));
  /** @type {[string, any][]} */
  const variant = path === "state.secret" ? [[path, Object.keys(value)[0]]] : [];
  const members = Object.entries(value);
  return [...variant, ...members.flatMap(([name, v]) => controls(`${path}.${name}`, v, flags))];
}

const FLAGS = [
  "upgrades",
  "sub_tanks",
  "hearts",
  "weapons",
  "defeated",
  "flags",
  "secret.ring.rings",
];
/** @param {any} line */
const wanted = (line) =>
  ["state", "salt"].flatMap((part) =>
    controls(
      part,
      line[part],
      FLAGS.map((f) => `state.${f}`),
    ),
  );

/** What the form shows, by the names of its controls. */
const shown = () =>
  page.locator("#form [name]").evaluateAll((/** @type {HTMLInputElement[]} */ inputs) => {
    /** @type {Record<string, any>} */
    const values = {};
    for (const { name, type, value, checked } of inputs) {
      if (type !== "checkbox") values[name] = type === "number" ? +value : value;
      else if (value === "on") values[name] = checked;
      else (values[name] ??= []).push(...(checked ? [value] : []));
    }
    return values;
  });

/** @type {(name: string, value: any) => Promise<unknown>} */
async function enter(name, value) {
  if (typeof value === "boolean") return input(name).setChecked(value);
  if (Array.isArray(value)) {
    for (const flag of value)
      await page.locator(`[name="${name}"][value="${flag}"]`).press("Space");
    return;
  }
  const menu = await input(name).evaluate((node) => node.tagName === "SELECT");
  return menu ? input(name).selectOption(value) : input(name).fill(`${value}`);
}

for (const game of GAMES) {
  const valid = vectors(game).filter((line) => line.state);

  test(`${game}: a password fills the form`, async () => {
    await open(game);
    for (const line of valid.filter((_, at) => at % 10 === 0)) {
      await field.fill(line.password);
      assert.match(await status(), /^Valid/);
      assert.deepEqual(await shown(), Object.fromEntries(wanted(line)));
    }
  });

  test(`${game}: the form makes the password`, async () => {
    for (const line of [valid[1], valid[valid.length >> 1], valid[valid.length - 1]]) {
      await open(game);
      for (const summary of await page.locator("#form > details > summary").all())
        await summary.click();
      for (const [name, value] of wanted(line)) await enter(name, value);
      assert.equal(await field.inputValue(), line.canonical ?? line.password);
    }
  });
}

test("a rejection points at the symbol, or names the check", async () => {
  await open("mmx");
  await field.fill("6385-5936-5364");
  assert.equal(await status(), "Unknown symbol '9' at position 6");
  assert.equal(await page.locator(".tile").nth(5).getAttribute("class"), "tile wrong");
  await field.fill("6385-5336");
  assert.equal(await status(), "Wrong length: 8 symbols instead of 12");
  await field.fill("6385-5336-5365");
  assert.match(await status(), /columns|parity/);
  await open("mm2");
  await input("state.energy_tanks").fill("7");
  assert.equal(await status(), "No password. Energy tanks: 7 is outside 0 to 4");
  assert.equal(await field.inputValue(), "");
  await open("punch-out");
  await field.fill("007 373 5963");
  assert.equal(await status(), "A special password: Mike tyson.");
});

test("the grid works by pointer and by keyboard", async () => {
  await open("mm2");
  const line = vectors("mm2").findLast((line) => line.state?.energy_tanks === 3 && !line.canonical);
  await button("Clear").click();
  for (const cell of line.password.split(" ")) await button(cell).click();
  assert.deepEqual((await shown())["state.defeated"], line.state.defeated);
  await button("Clear").click();
  await button("A1").focus();
  for (const key of ["ArrowDown", "ArrowRight", "Space", "ArrowDown", "Enter", "Tab"]) {
    await page.keyboard.press(key);
  }
  assert.equal(await field.inputValue(), "B2 C2");
  assert.ok(await field.evaluate((node) => node === document.activeElement));
});

test("the keypad enters kana, and a tile can be corrected", async () => {
  await open("dq1");
  const { password, state } = vectors("dq1")[2];
  const [first, ...rest] = password.replaceAll(" ", "");
  for (const kana of [first === "あ" ? "い" : "あ", ...rest, "⌫", ...rest.slice(-1)]) {
    await button(kana === "⌫" ? "Delete the last symbol" : kana).click();
  }
  await page.locator(".tile").first().click();
  await button(first).click();
  assert.equal(await field.inputValue(), password);
  assert.equal((await shown())["state.gold"], state.gold);
});

test("a password is copied, and a link brings it back with its key", async () => {
  await open("castlevania3");
  const { password, key, state } = vectors("castlevania3")[0];
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await field.fill(password);
  await input("key.name").pressSequentially(key.name);
  await button("Copy").click();
  assert.equal(await clipboard(), password);
  await button("Copy link").click();
  const link = await clipboard();
  await open("index");
  await page.goto(link);
  assert.equal(await input("key.name").inputValue(), key.name);
  assert.equal(await input("state.partner").inputValue(), state.partner);
  await open("index");
  await page.goto(link.replace("name", "nope"));
  assert.equal(await status(), "The key in this link is damaged.");
});

test("another password holds the same state", async () => {
  await open("mmx");
  const before = await field.inputValue();
  await button("Another").click();
  const next = await field.inputValue();
  assert.notEqual(next, before);
  const state = (/** @type {string} */ text) =>
    JSON.parse(pwsc(["decode", "mmx", text, "--json"])).state;
  assert.deepEqual(state(next), state(before));
});

test("lists, optionals, variants and wide numbers", async () => {
  await open("everything");
  for (let rows = 0; rows < 4; rows++) await page.getByLabel("Add to Party").press("Enter");
  await enter("state.party[2].level", 7);
  await page.getByLabel("Remove 1 from Party").click();
  await enter("state.bonus?", true);
  await enter("state.bonus", 9);
  await enter("state.pet", "dog");
  await enter("state.place", "cave");
  await enter("state.place.cave.floor", 2);
  await enter("state.fortune", "18446744073709551613");
  const password = await field.inputValue();
  const json = pwsc(["decode", local("everything"), password, "--json"]);
  assert.match(json, /"fortune": ?18446744073709551613/);
  const { party, bonus, pet, place } = JSON.parse(json).state;
  assert.deepEqual(
    [party.map((/** @type {any} */ member) => member.level), bonus, pet, place],
    [[3, 7], 9, "dog", { cave: { floor: 2 } }],
  );
  const before = await shown();
  await button("Reset").click();
  await field.fill(password);
  assert.deepEqual(await shown(), before);
});

test("a scheme's glyphs are on the tiles and the keys", async () => {
  await open("icons");
  const drawn = (/** @type {HTMLImageElement[]} */ all) =>
    all.filter((img) => img.naturalWidth).length;
  assert.equal(await page.locator(".keypad img").evaluateAll(drawn), 8);
  assert.equal(await page.locator(".tile img").count(), await page.locator(".tile").count());
  await button("[moon]").click();
  assert.equal(await field.inputValue(), "[moon]");
});

test("names and comments stay text", async () => {
  await open("class");
  await enter("state.class", true);
  const text = await page.locator("body").innerText();
  for (const piece of [
    "</title></script><img",
    "<!-- <script>",
    "</script><script>",
    "<img src=x",
  ]) {
    assert.ok(text.includes(piece), piece);
  }
  await enter("state.constructor.__proto__.constructor", 2);
  const password = await field.inputValue();
  await button("Reset").click();
  await field.fill(password);
  assert.equal(await input("state.constructor.__proto__.constructor").inputValue(), "2");
  for (const name of ["class", "index"]) {
    await open(name);
    assert.equal(await page.locator("img, b").count(), 0);
    assert.equal(await page.evaluate(() => "hacked" in window), false);
  }
});

test("the index leads to each page and back", async () => {
  await open("index");
  assert.equal(await page.getByRole("link").count(), GAMES.length + OTHERS.length);
  await page.getByRole("link", { name: "Mega Man 2" }).click();
  await button("A1").waitFor();
  await page.getByRole("link", { name: "All games" }).click();
  assert.equal(await page.title(), "Passwords");
});

test("the mmx page is under 50 KB", () => {
  assert.ok(statSync(join(OUT, "site/mmx.html")).size < 50_000);
});

for (const [device, width, colorScheme] of /** @type {const} */ ([
  ["desktop", 1200, "light"],
  ["phone", 360, "dark"],
])) {
  test(`pages fit a ${device}, and are accessible in ${colorScheme}`, async () => {
    await page.setViewportSize({ width, height: 780 });
    await page.emulateMedia({ colorScheme });
    for (const name of [...GAMES, "faxanadu", "icons", "everything", "index"]) {
      await open(name);
      if (existsSync(join(ROOT, `tests/vectors/${name}.jsonl`))) {
        await field.fill(vectors(name).filter((line) => line.state)[3].password);
      }
      await page.screenshot({ path: join(OUT, `${name}-${device}.png`), fullPage: true });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, name);
      await page.evaluate(axe.source);
      const { violations } = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run()"));
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0].html}`),
        [],
      );
    }
  });
}
