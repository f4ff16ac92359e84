// Generated declarations put a scheme's own types in the place of these lines.
type State = Record<string, unknown>;
type Salt = Record<string, unknown>;
type Key = Record<string, unknown>;
type Special = string;

/** A value as it may be given: any field can be left out, and a `bigint` can be a number or digits. */
export type Loose<T> = T extends bigint
  ? bigint | number | string
  : T extends Array<infer Item>
    ? readonly Loose<Item>[]
    : T extends object
      ? { [Name in keyof T]?: Loose<T[Name]> }
      : T;

/** What to encode. A field that is left out takes its default, or false, empty or its lowest value. */
export interface EncodeInput {
  state?: Loose<State>;
  /** A field that is left out is chosen: the lowest that works, or one drawn from `seed`. */
  salt?: Loose<Salt>;
  key?: Loose<Key>;
  /** Up to 64 bits. The same seed gives the same password in every back end. */
  seed?: number | bigint;
}

/** A password as people type it, alone or with its key. A save block's is its bytes in hexadecimal. */
export type DecodeInput = string | { password: string; key?: Loose<Key> };

/** A password. */
export interface Encoded {
  password: string;
  /** Why play could not reach this state, if it could not. */
  warnings?: string[];
}

/** What a password means. */
export type Decoded =
  | {
      state: State;
      salt: Salt;
      /** The password that the game prints for this state, if that is another; `null` for none. */
      canonical?: string | null;
      /** Why play could not reach this state, if it could not. */
      warnings?: string[];
      special?: undefined;
    }
  | ([Special] extends [never]
      ? never
      : {
          special: Special;
          state?: undefined;
          salt?: undefined;
          canonical?: undefined;
          warnings?: undefined;
        });

/** Why a password or a state was refused. */
export class PasswordError extends Error {
  private constructor();
  /** `input` is a value of the wrong type or range. The rest are the scheme's own refusals. */
  kind: "input" | "symbol" | "length" | "check" | "range" | "refused" | "special" | "fault";
  /** The field, check or special that it is about. */
  subject?: string;
  /** The symbol to look at, counted from 1. */
  position?: number;
}

/** Gives the password for a state, or throws a {@link PasswordError}. */
export function encode(line: EncodeInput): Encoded;

/** Gives the meaning of a password, or throws a {@link PasswordError}. */
export function decode(line: DecodeInput): Decoded;

/** Whether a password holds a state. This is much quicker than catching an error. */
export function isValid(line: DecodeInput): boolean;

/** Like {@link encode}, but gives symbol numbers, or a save block's bytes. */
export function encodeSymbols(line: EncodeInput): number[];

/** Like {@link decode}, but takes symbol numbers, or a save block's bytes. */
export function decodeSymbols(symbols: ArrayLike<number>, key?: Loose<Key>): Decoded;
