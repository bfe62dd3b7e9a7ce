import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  // The page names invisible characters one by one, as escapes.
  { rules: { "no-misleading-character-class": ["error", { allowEscape: true }] } },
  { files: ["src/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**/*.mjs"], languageOptions: { globals: globals.node } },
];
