import js from "@eslint/js";

const globals = ["console", "fetch", "process", "URL"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: Object.fromEntries(globals.map((name) => [name, "readonly"])) },
    rules: { eqeqeq: "error", "prefer-const": "error", "max-len": ["error", 100] },
  },
];
