// Small parts of the page. Whatever comes from a scheme enters it as a text node, never as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties Or just the class.
 * @param {(Node | string | false | undefined)[]} children
 */
export function make(tag, properties, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === "string" ? { className: properties } : properties);
  for (const child of children) if (child) node.append(child);
  return node;
}

export const find = (/** @type {string} */ id) =>
  /** @type {HTMLInputElement} */ (document.getElementById(id));

/** A name from a scheme, as words. @param {string} name */
export function words(name) {
  const text = name.replace(/_+/g, " ").trim() || name;
  return text.replace(/^./u, (first) => first.toUpperCase());
}

/** @type {(text: Node | string, onclick: () => void, ariaLabel?: string) => HTMLButtonElement} */
export const button = (text, onclick, ariaLabel) => make("button", { onclick, ariaLabel }, text);

/** Tells the page that a control has changed. @param {HTMLElement} node */
export function changed(node) {
  node.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * Makes the buttons in a box one stop for the Tab key, with the arrow keys to move among them.
 * @param {HTMLElement} box
 */
export function rove(box) {
  const keys = [...box.querySelectorAll("button")];
  const stopAt = (/** @type {unknown} */ stop) =>
    keys.forEach((key) => (key.tabIndex = key === stop ? 0 : -1));
  stopAt(keys[0]);
  box.addEventListener("focusin", (event) => stopAt(event.target));
  box.onkeydown = (event) => {
    const row = keys.filter((key) => key.offsetTop === keys[0].offsetTop).length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row }[event.key];
    if (!step) return;
    event.preventDefault();
    keys[keys.findIndex((key) => key === event.target) + step]?.focus();
  };
  return box;
}

/**
 * @param {string[]} symbols
 * @param {(symbol: string) => void} press
 * @param {(symbol: string) => Node | string} face
 */
export function keypad(symbols, press, face = (symbol) => symbol.trim() || "␣") {
  const keys = symbols.map((s) => button(face(s), () => press(s), s.trim() || "space"));
  const pad = make("div", { className: "keypad", role: "group", ariaLabel: "Keypad" }, ...keys);
  // Kana come in fives, and digits in tens.
  pad.style.setProperty("--keys", `${Math.min(symbols.length, 10)}`);
  return rove(pad);
}

/** Whether some symbols are not on every keyboard. @param {string[]} symbols */
export const hardToType = (symbols) => symbols.some((symbol) => !/^[ -~]$/.test(symbol));
