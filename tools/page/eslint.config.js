import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "Names must stay text: use el()." })),
      ],
    },
  },
  {
    files: ["src/render/page/*.js"],
    ignores: ["**/navigation.js"],
    rules: {
      "no-restricted-globals": [
        "error",
        ...["location", "history"].map((name) => ({
          name,
          message: "Use currentRoute(), a link or adjust().",
        })),
      ],
    },
  },
  {
    // The files share one scope, so names are checked on the joined script.
    files: ["src/render/page/*.js"],
    rules: { "no-undef": "off", "no-unused-vars": "off" },
  },
];
