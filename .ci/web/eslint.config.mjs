import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {rules: {'eqeqeq': ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error'}},
  {files: ['**/*.js'], languageOptions: {globals: globals.browser}, rules: {'max-len': [2, 100]}},
  {files: ['**/*.mjs'], languageOptions: {globals: globals.node}},
  // Parts of them run in the page.
  {files: ['tests/report/*.mjs'], languageOptions: {globals: globals.browser}},
];
