// The description of a scheme that `description.rs` writes into a page.

export interface Named {
  name: string;
  doc?: string;
}

export interface Field extends Named {
  type: Shape;
  default?: unknown;
}

export interface Shapes {
  bool: object;
  int: { min: string; max: string };
  flags: { flags: Named[] };
  enum: { variants: (Named & { fields?: Field[] })[]; lowest: number };
  symbol: { symbols: string[] };
  text: { symbols: string[]; max: number };
  struct: { fields: Field[] };
  list: { element: Shape; min: number; max: number };
  optional: { content: Shape };
}

export type Shape = { [Kind in keyof Shapes]: { kind: Kind } & Shapes[Kind] }[keyof Shapes];

export interface Description {
  state: Field[];
  salt: Field[];
  key: Field[];
  /** The codes and spellings at each position, repeating. */
  alphabets: [number, string][][];
  /** The labels of a grid's rows and columns. */
  grid: [string[], string[]] | null;
  /** The positions at which a group starts, but for the first. */
  groups: number[];
  min: number;
  max: number;
  /** Spellings with their pictures. */
  glyphs: [string, string][];
  background: number[] | null;
}

/** The part of the form that edits one value. */
export interface Control {
  node: HTMLElement;
  /** The value, in the batch form. */
  get(): any;
  /** Shows a value, or for `undefined` the one that a left-out field takes. */
  set(value?: any): void;
}

/** The picture of a password, with the means to change it by pointing. */
export interface Board {
  /** Shows symbols, and marks the one at `wrong` (from 0), if any. */
  show(symbols: number[], wrong?: number): void;
}
