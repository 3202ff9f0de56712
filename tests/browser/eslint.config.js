// SPDX-License-Identifier: BSD-2-Clause
"use strict";

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  {
    rules: {
      "eqeqeq": "error",
      "max-len": ["error", 100],
      "no-eval": "error",
      "no-shadow": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": "error",
      "semi": "error",
    },
  },
  {
    files: ["user/report/html/page/*.js"],
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) =>
          ({ property, message: "A frame's name must stay text." }))],
    },
  },
  {
    // Some functions of the tests run in the page.
    files: ["tests/browser/*.js"],
    languageOptions: { sourceType: "commonjs", globals: { ...globals.node, ...globals.browser } },
  },
  {
    files: ["tests/programs/node/**", "tests/bench/workloads/**"].map((glob) => `${glob}/*.js`),
    languageOptions: { sourceType: "commonjs", globals: globals.node },
  },
  { files: ["tests/programs/node/*.mjs"], languageOptions: { globals: globals.node } },
];
