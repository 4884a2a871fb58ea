import js from '@eslint/js';
import globals from 'globals';
import {readFileSync} from 'node:fs';

// The page runs its parts after common.js, so they see that file's top-level names.
const common = 'tools/cli/report/common.js';
const shared = [...readFileSync(common, 'utf8').matchAll(/^(const|let|function) ([\w$]+)/gm)]
  .map(([, kind, name]) => [name, kind === 'let' ? 'writable' : 'readonly']);

export default [
  js.configs.recommended,
  {rules: {'eqeqeq': ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error'}},
  {
    files: ['tools/cli/report/*.js'],
    languageOptions: {
      sourceType: 'script',
      parserOptions: {ecmaFeatures: {impliedStrict: true}},
      globals: globals.browser,
    },
  },
  {
    files: ['tools/cli/report/*.js'],
    ignores: [common],
    languageOptions: {globals: Object.fromEntries(shared)},
    // A part is in a block, where it may reuse the name of a global.
    rules: {'no-redeclare': ['error', {builtinGlobals: false}]},
  },
  {files: [common], rules: {'no-unused-vars': ['error', {vars: 'local'}]}},
  {files: ['**/*.mjs'], languageOptions: {globals: globals.node}},
  // Parts of them run in the page.
  {files: ['tests/report/{page,firefox}.mjs'], languageOptions: {globals: globals.browser}},
];
