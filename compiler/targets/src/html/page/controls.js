// The form: a control for each type.
import { button, changed, hardToType, keypad, make, words } from "./dom.js";

/**
 * @import { Control, Field, Shape, Shapes } from "./types.js"
 * @typedef {{ label: string, doc?: string, path: string }} Place The path is the input's name.
 */

let lastId = 0;

/** A doc comment, as the description of a node. @type {(node: HTMLElement, doc?: string) => HTMLElement | undefined} */
function help(node, doc) {
  if (!doc) return;
  const id = `help${++lastId}`;
  node.setAttribute("aria-describedby", id);
  return make("small", { id }, doc);
}

/** One input under its label. @type {(place: Place, input: HTMLInputElement | HTMLSelectElement, hint?: string, ...more: (Node | false)[]) => HTMLElement} */
function labelled({ label, doc, path }, input, hint, ...more) {
  Object.assign(input, { id: `input${++lastId}`, name: path });
  const title = make("label", { htmlFor: input.id }, label);
  return make("div", "field", title, input, help(input, [doc, hint].join(" ").trim()), ...more);
}

/** Several controls under one heading. @type {(place: Place, ...children: (Node | false)[]) => HTMLElement} */
function group({ label, doc }, ...children) {
  const node = make("fieldset", {}, make("legend", {}, label));
  node.append(help(node, doc) ?? "", ...children.filter((child) => !!child));
  return node;
}

/** @type {(place: Place, value?: string) => [HTMLElement, HTMLInputElement]} */
function checkbox({ label, doc, path }, value = "on") {
  const input = make("input", { type: "checkbox", name: path, value });
  return [
    make("label", "check", input, make("span", {}, label, doc && make("small", {}, doc))),
    input,
  ];
}

/** @type {(values: string[], text: (value: string) => string) => HTMLSelectElement} */
const menu = (values, text) =>
  make("select", {}, ...values.map((value) => make("option", { value }, text(value))));

/** @type {{ [Kind in keyof Shapes]: (type: Shapes[Kind], place: Place) => Control }} */
const CONTROLS = {
  bool(_, place) {
    const [node, input] = checkbox(place);
    return { node, get: () => input.checked, set: (value) => (input.checked = !!value) };
  },

  int({ min, max }, place) {
    // A number input rounds what a double cannot hold.
    const type = Math.max(-min, +max) < 2 ** 53 ? "number" : "text";
    const input = make("input", { type, min, max, inputMode: +min < 0 ? "text" : "numeric" });
    const node = labelled(place, input, `${min} to ${max}.`);
    node.classList.toggle("wide", max.length > 10);
    return { node, get: () => input.value.trim(), set: (value = min) => (input.value = value) };
  },

  flags({ flags }, place) {
    const boxes = flags.map(({ name, doc }) =>
      checkbox({ ...place, label: words(name), doc }, name),
    );
    const get = () => boxes.filter((box) => box[1].checked).map((box) => box[1].value);
    const set = (/** @type {string[]} */ names = []) =>
      boxes.forEach(([, input]) => (input.checked = names.includes(input.value)));
    /** @type {(text: string, names: string[]) => HTMLElement} */
    const preset = (text, names) =>
      button(text, () => (set(names), changed(node)), `${text}: ${place.label}`);
    const all = flags.map((flag) => flag.name);
    const presets =
      flags.length > 2 && make("div", "presets", preset("All", all), preset("None", []));
    const node = group(place, presets, make("div", "checks", ...boxes.map((box) => box[0])));
    return { node, get, set };
  },

  enum({ variants, lowest }, place) {
    const select = menu(
      variants.map((variant) => variant.name),
      words,
    );
    const note = make("small", {});
    const payloads = variants.map(
      ({ name, fields }) => fields && record(fields, `${place.path}.${name}`),
    );
    const holder = make("div", "payload");
    const node = labelled(place, select, "", note);
    if (payloads.some(Boolean)) node.classList.add("wide");
    const reveal = () => {
      const payload = payloads[select.selectedIndex];
      note.textContent = variants[select.selectedIndex].doc ?? "";
      holder.replaceChildren(payload?.node ?? "");
      if (payload) node.append(holder);
      else holder.remove();
    };
    select.oninput = reveal;
    return {
      node,
      get() {
        const payload = payloads[select.selectedIndex];
        return payload ? { [select.value]: payload.get() } : select.value;
      },
      set(value = variants[lowest].name) {
        const [name, fields] = typeof value === "string" ? [value] : Object.entries(value)[0];
        select.value = name;
        payloads.forEach((payload, at) =>
          payload?.set(at === select.selectedIndex ? fields : undefined),
        );
        reveal();
      },
    };
  },

  symbol({ symbols }, place) {
    const select = menu(symbols, (symbol) => symbol.trim() || "␣");
    return {
      node: labelled(place, select),
      get: () => select.value,
      set: (value = symbols[0]) => (select.value = value),
    };
  },

  text({ symbols, max }, place) {
    const input = make("input", { autocomplete: "off", spellcheck: false });
    const press = (/** @type {string} */ symbol) => {
      input.setRangeText(symbol, input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
      changed(input);
    };
    const keys =
      hardToType(symbols) &&
      make("details", {}, make("summary", {}, "Keypad"), keypad(symbols, press));
    const node = labelled(place, input, `Up to ${max} symbols.`, keys);
    node.classList.toggle("wide", !!keys);
    return { node, get: () => input.value, set: (value = "") => (input.value = value) };
  },

  struct({ fields }, place) {
    const inner = record(fields, place.path);
    return { ...inner, node: group(place, inner.node) };
  },

  list({ element, min, max }, place) {
    /** Rows are made when they are first needed, and kept. @type {Control[]} */
    const rows = [];
    let length = 0;
    const box = make("div", "fields list");
    const get = () => rows.slice(0, length).map((row) => row.get());
    /** @type {(values: unknown[], focus: HTMLElement) => void} */
    const edit = (values, focus) => (set(values), changed(box), focus.focus());
    const add = button(
      "Add",
      () => length < max && edit([...get(), undefined], add),
      `Add to ${place.label}`,
    );

    /** @type {(at: number) => Control} */
    function row(at) {
      const item = control(element, { label: `${at + 1}`, path: `${place.path}[${at}]` });
      if (min === max) return item;
      const drop = () =>
        length > min &&
        edit(
          get().filter((_, i) => i !== at),
          add,
        );
      const remove = button("×", drop, `Remove ${at + 1} from ${place.label}`);
      return { ...item, node: make("div", "item", item.node, remove) };
    }

    function set(/** @type {unknown[]} */ values = Array.from({ length: min })) {
      length = values.length;
      values.forEach((value, at) => (rows[at] ??= row(at)).set(value));
      box.replaceChildren(...rows.slice(0, length).map((row) => row.node));
      add.textContent = `Add (${length} of ${max})`;
      add.ariaDisabled = `${length === max}`;
    }
    return { node: group(place, min < max && make("div", "presets", add), box), get, set };
  },

  optional({ content }, place) {
    if (content.kind === "enum" && !content.variants.some((variant) => variant.fields)) {
      const variants = [{ name: "—" }, ...content.variants];
      const { node, get, set } = CONTROLS.enum({ variants, lowest: 0 }, place);
      return { node, get: () => (get() === "—" ? null : get()), set: (value) => set(value ?? "—") };
    }
    const [toggle, input] = checkbox({ ...place, path: `${place.path}?` });
    const inner = control(content, { label: place.label, path: place.path });
    const holder = make("div", "payload", inner.node);
    input.oninput = () => (holder.hidden = !input.checked);
    return {
      node: make("div", "field wide", toggle, holder),
      get: () => (input.checked ? inner.get() : null),
      set(value = null) {
        holder.hidden = !(input.checked = value !== null);
        inner.set(value ?? undefined);
      },
    };
  },
};

/** @type {(type: Shape, place: Place) => Control} */
const control = (type, place) => CONTROLS[type.kind](/** @type {never} */ (type), place);

/** @type {(fields: Field[], path: string) => Control} */
export function record(fields, path) {
  const controls = fields.map(({ name, doc, type }) =>
    control(type, { label: words(name), doc, path: `${path}.${name}` }),
  );
  return {
    node: make("div", "fields", ...controls.map((control) => control.node)),
    get: () => Object.fromEntries(fields.map(({ name }, at) => [name, controls[at].get()])),
    set: (value = {}) =>
      fields.forEach((field, at) =>
        controls[at].set(Object.hasOwn(value, field.name) ? value[field.name] : field.default),
      ),
  };
}
