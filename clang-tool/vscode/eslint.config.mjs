import js from "@eslint/js";

export default [
  js.configs.recommended,
  { files: ["extension.js"], languageOptions: { sourceType: "commonjs" } },
];
