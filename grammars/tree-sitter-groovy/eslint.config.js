import js from '@eslint/js';

export default [
  js.configs.recommended,
  {
    rules: {
      // The type checker finds undefined names, and knows tree-sitter's globals.
      'no-undef': 'off',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_$' }],
    },
  },
];
