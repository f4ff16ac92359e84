// Keeps the form and the password in step.
import { PasswordError } from "../../js/runtime/errors.js";
import { board } from "./board.js";
import { record } from "./controls.js";
import { find, make, words } from "./dom.js";

/**
 * @import { Parts, codec } from "../../js/runtime/codec.js"
 * @import { Description } from "./types.js"
 */

/**
 * Gives what an action gives, or its refusal.
 * @type {<T>(action: () => T) => T | PasswordError}
 */
function attempt(action) {
  try {
    return action();
  } catch (error) {
    if (error instanceof PasswordError) return error;
    throw error;
  }
}

/** @type {(scheme: Description, api: ReturnType<typeof codec>, parts: Parts) => void} */
export function start(scheme, { encode, decode }, { form, io }) {
  const [field, status, bar, controls] = ["password", "status", "bar", "form"].map(find);
  const [key, state, salt] = /** @type {const} */ (["key", "state", "salt"]).map((name) =>
    record(scheme[name], name),
  );
  /** Whether the password was entered, and not made from the form. */
  let entered = false;
  /** Whether the salt is the reader's own choice, so that it must not give way to another. */
  let pinned = false;

  const picture = board(scheme, (symbols) => {
    field.value = symbols.length ? form.print(symbols, symbols.length) : "";
    fromPassword();
  });

  /** Shows the password in the field, and what there is to say of it. @type {(tone: string, message: string, warnings?: string[]) => void} */
  function report(tone, message, warnings = []) {
    const symbols = new Int32Array(scheme.max);
    const read = form.read(field.value, symbols);
    const count = typeof read === "number" ? read : (read.position ?? 1) - 1;
    const wrong = typeof read !== "number" && count;
    picture.show(
      [...(scheme.grid ? symbols : symbols.subarray(0, count))],
      wrong === false ? -1 : wrong,
    );
    status.replaceChildren(make("p", tone, message));
    status.append(...warnings.map((warning) => make("p", "warning", warning)));
    field.ariaInvalid = `${entered && tone === "error"}`;
    controls.classList.toggle("stale", entered && tone !== "good");
    bar.textContent = tone === "good" ? field.value : message;
    bar.className = tone;
    find("copy").disabled = find("share").disabled = !field.value;
  }

  /** Marks the input that an error is about, and gives the error in words. @param {PasswordError} [error] */
  function blame(error) {
    for (const input of controls.querySelectorAll("input, select")) {
      input.ariaInvalid = `${input.getAttribute("name") === error?.subject}`;
    }
    if (error?.kind !== "input") return error?.message.replace(/^./, words) ?? "";
    return error.message.replace(/^\S*\.(\S+):/, (_, name) => {
      const [stem, ...indexes] = name.split(/[[\]]+/).filter(Boolean);
      return `${[words(stem), ...indexes.map((/** @type {string} */ i) => +i + 1)].join(" ")}:`;
    });
  }

  /** @param {object} [choice] How to choose the salt; by default it stays, if it can. */
  function fromForm(choice = { salt: salt.get() }) {
    entered = false;
    const line = { state: state.get(), key: key.get() };
    let result = attempt(() => encode({ ...line, ...choice }));
    // A salt that the scheme shuns, as for spelling a rude word, gives way like one that fails.
    if ((result instanceof Error || io.shunned) && !pinned) result = attempt(() => encode(line));
    if (result instanceof PasswordError) {
      field.value = "";
      return report("error", `No password. ${blame(result)}`);
    }
    blame();
    field.value = result.password;
    if (!pinned) salt.set(decode({ password: result.password, key: line.key }).salt);
    report("good", "Made from the form.", result.warnings);
  }

  function fromPassword() {
    entered = true;
    const result = attempt(() => decode({ password: field.value, key: key.get() }));
    const problem = blame(result instanceof PasswordError ? result : undefined);
    if (!field.value.trim()) return report("note", "Enter a password, or change the form.");
    if (result instanceof PasswordError) {
      return report(result.kind === "length" ? "warning" : "error", problem);
    }
    if (result.special) return report("note", `A special password: ${words(result.special)}.`);
    pinned = false;
    state.set(result.state);
    salt.set(result.salt);
    const canonical = result.canonical ? ` The game prints it as ${result.canonical}` : "";
    report("good", `Valid.${canonical}`, result.warnings);
  }

  function reset() {
    [key, state, salt].forEach((part) => part.set());
    pinned = false;
    fromForm({});
  }

  function followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    if (!link.has("password")) return;
    reset();
    field.value = link.get("password") ?? "";
    try {
      const given = JSON.parse(link.get("key") ?? "{}");
      const result = attempt(() => decode({ password: field.value, key: given }));
      if (result instanceof PasswordError && result.kind === "input") throw result;
      key.set(given);
    } catch {
      return report("error", "The key in this link is damaged.");
    }
    fromPassword();
  }

  /** @type {(id: string, text: () => string) => void} */
  function copies(id, text) {
    const source = find(id);
    const label = source.textContent;
    source.onclick = async () => {
      const wanted = text();
      try {
        await navigator.clipboard.writeText(wanted);
        source.textContent = "Copied";
        setTimeout(() => (source.textContent = label), 1500);
      } catch {
        prompt("Copy this:", wanted);
      }
    };
  }

  /** @type {(title: string, note: string, node: Node) => HTMLElement} */
  const card = (title, note, node) =>
    make("section", "card", make("h2", {}, title, make("small", {}, ` ${note}`)), node);
  if (scheme.key.length) controls.append(card("Key", "The game asks for this too.", key.node));
  controls.append(card("Saved game", "", state.node));
  if (scheme.salt.length) {
    const summary = make(
      "summary",
      {},
      "Variation",
      make("small", {}, " Changes only the password."),
    );
    controls.append(make("details", "card", summary, salt.node));
  } else find("another").hidden = true;

  field.oninput = fromPassword;
  state.node.oninput = () => fromForm();
  key.node.oninput = () => (entered ? fromPassword() : fromForm());
  salt.node.oninput = () => ((pinned = true), fromForm());
  find("reset").onclick = reset;
  find("another").onclick = () => {
    const before = field.value;
    pinned = false;
    for (let tries = 0; tries < 32 && field.value === before; tries++) {
      fromForm({ seed: Math.floor(Math.random() * 2 ** 32) });
    }
  };
  copies("copy", () => field.value);
  copies("share", () => {
    const link = new URLSearchParams({ password: field.value });
    if (scheme.key.length) link.set("key", JSON.stringify(key.get()));
    history.replaceState(null, "", `#${link}`);
    return location.href;
  });
  // On a phone the password scrolls out of sight, so a bar takes its place.
  new IntersectionObserver((seen) => (bar.hidden = !!seen.pop()?.isIntersecting)).observe(field);
  bar.onclick = (event) => (event.preventDefault(), find("panel").scrollIntoView());
  addEventListener("hashchange", followLink);
  reset();
  followLink();
}
