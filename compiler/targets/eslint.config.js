import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // The back ends strip comments and indentation line by line, and put scripts in pages.
      "no-restricted-syntax": [
        "error",
        { selector: "TemplateElement[value.raw=/\\n/]", message: "Keep a template on one line." },
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "A scheme's text must stay text.",
        },
      ],
    },
  },
  { files: ["tests/web/**"], rules: { "no-restricted-syntax": "off" } },
  { files: ["src/html/**", "tests/web/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/web/**", "benches/**"], languageOptions: { globals: globals.node } },
];
