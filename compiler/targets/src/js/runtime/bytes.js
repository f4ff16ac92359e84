// A save block's text form: two hexadecimal digits for each byte.
import { unknownSymbol } from "./errors.js";

/** @import { Form } from "./codec.js" */

const DIGITS = "0123456789abcdef";

/** @returns {Form} */
export function bytesForm() {
  const values = Int8Array.from({ length: 128 }, (_, unit) =>
    DIGITS.indexOf(String.fromCharCode(unit).toLowerCase()),
  );
  const pairs = Array.from({ length: 256 }, (_, byte) => DIGITS[byte >> 4] + DIGITS[byte & 15]);
  return {
    read(text, bytes) {
      let digits = 0;
      for (let at = 0, high = 0; at < text.length; at++) {
        const value = values[text.charCodeAt(at)];
        if (value >= 0) {
          if (digits & 1) bytes[digits >> 1] = (high << 4) | value;
          high = value;
          digits++;
        } else if (text[at].trim()) {
          return unknownSymbol((digits >> 1) + 1, [...text.slice(at, at + 2)][0]);
        }
      }
      return digits & 1 ? unknownSymbol((digits >> 1) + 1) : digits >> 1;
    },
    print(bytes, count) {
      let text = "";
      for (let at = 0; at < count; at++) text += pairs[bytes[at]];
      return text;
    },
    has: (_, code) => code < 256,
  };
}
