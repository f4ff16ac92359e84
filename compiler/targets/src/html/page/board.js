// The password as the game shows it: tiles with a keypad, or a grid of dots.
import { button, find, hardToType, keypad, make, rove } from "./dom.js";

/**
 * @import { Board, Description } from "./types.js"
 * @typedef {(symbols: number[]) => void} Enter Takes symbols as if they had been typed.
 * @typedef {(symbol: string) => HTMLElement | undefined} Picture
 */

/** @type {(labels: string[][], enter: Enter, picture: Picture) => Board} */
function dots([rows, columns], enter, picture) {
  /** @type {number[]} */
  let cells = [];
  /** @type {HTMLElement[]} */
  const buttons = [];
  const grid = make("div", { className: "grid", role: "group", ariaLabel: "Grid" });
  grid.style.setProperty("--columns", `${columns.length}`);
  grid.append(...["", ...columns].map((label) => make("span", {}, label)));
  for (const row of rows) {
    grid.append(make("span", {}, row));
    for (const column of columns) {
      const at = buttons.length;
      const flip = () => enter(buttons.map((_, i) => (cells[i] ?? 0) ^ +(i === at)));
      buttons.push(grid.appendChild(button("", flip, row + column)));
    }
  }
  find("screen").append(rove(grid));
  find("another").before(button("Clear", () => enter([])));
  return {
    show(symbols) {
      cells = symbols;
      buttons.forEach((cell, at) => {
        cell.ariaPressed = `${!!cells[at]}`;
        cell.replaceChildren(picture(`${cells[at] ?? 0}`) ?? "");
      });
    },
  };
}

/** @type {(scheme: Description, enter: Enter, picture: Picture) => Board} */
function tiles({ alphabets, groups, min, max, glyphs }, enter, picture) {
  /** @type {number[]} */
  let symbols = [];
  /** Where the next key goes; -1 where it starts a new password. */
  let cursor = -1;
  const screen = find("screen");
  const alphabet = (/** @type {number} */ at) => alphabets[Math.max(at, 0) % alphabets.length];
  const face = (/** @type {string} */ s) => picture(s) ?? s.replace(/^\[(.+)\]$/, "$1");
  const spellings = [...new Set(alphabets.flat().map((symbol) => symbol[1]))];

  /** @type {(next: number[], at: number) => void} */
  function edit(next, at) {
    enter(next);
    cursor = at;
    draw();
  }

  const pad = keypad(
    spellings,
    (spelling) => {
      const symbol = alphabet(cursor).find((symbol) => symbol[1] === spelling);
      const next = cursor < 0 ? [] : [...symbols];
      const at = Math.max(cursor, 0);
      if (!symbol || at >= max) return;
      next[at] = symbol[0];
      edit(next, at + 1);
    },
    face,
  );
  const erase = () => edit(symbols.slice(0, -1), Math.max(symbols.length - 1, 0));
  const edits = [button("⌫", erase, "Delete the last symbol"), button("Clear", () => edit([], 0))];
  const details = make("details", {
    open: !!glyphs.length || hardToType(spellings),
    ontoggle: draw,
  });
  details.append(make("summary", {}, "Keypad"), pad, make("div", "buttons", ...edits));
  find("keys").append(details);

  let wrong = -1;
  function draw() {
    const lines = [make("div", {})];
    const length = Math.max(min, symbols.length, wrong + 1);
    for (let at = 0; at < length; at++) {
      if (groups.includes(at)) lines.push(make("div", {}));
      const spelling = alphabet(at).find((symbol) => symbol[0] === symbols[at])?.[1];
      const tile = make("span", at === wrong ? "tile wrong" : "tile", spelling && face(spelling));
      tile.classList.toggle("cursor", details.open && at === cursor);
      tile.classList.toggle("long", (tile.textContent?.length ?? 0) > 2);
      tile.onclick = () => {
        cursor = Math.min(at, symbols.length);
        details.open = true;
        draw();
      };
      lines[lines.length - 1].append(tile);
    }
    screen.replaceChildren(make("div", { className: "tiles", ariaHidden: "true" }, ...lines));
    for (const [at, key] of [...pad.children].entries()) {
      key.ariaDisabled = `${!alphabet(cursor).some((symbol) => symbol[1] === spellings[at])}`;
    }
  }

  return {
    show(next, mark = -1) {
      [symbols, wrong] = [next, Math.min(mark, max)];
      cursor = wrong >= 0 || symbols.length < min ? symbols.length : -1;
      draw();
    },
  };
}

/** @type {(scheme: Description, enter: Enter) => Board} */
export function board(scheme, enter) {
  const sources = new Map(scheme.glyphs);
  if (scheme.background) document.body.style.setProperty("--sheet", `rgb(${scheme.background})`);
  /** @type {Picture} */
  function picture(symbol) {
    const src = sources.get(symbol);
    return src ? make("img", { src, alt: "", title: symbol }) : undefined;
  }
  return scheme.grid ? dots(scheme.grid, enter, picture) : tiles(scheme, enter, picture);
}
