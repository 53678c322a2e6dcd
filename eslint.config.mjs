import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "examples/", "tests/data/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "prefer-const": "error" } },
  {
    files: ["src/render/report/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Text from an input must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["tests/report/*.cjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
