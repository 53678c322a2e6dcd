import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "examples/", "tests/data/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "prefer-const": "error" } },
  {
    files: ["src/render/html/page/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Text from an input must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["tests/render/page/*.cjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
