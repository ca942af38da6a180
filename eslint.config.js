import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const untyped = ['**/*.test.ts', 'test/**', '*.config.{js,ts}', '.dependency-cruiser.js'];

export default defineConfig(
  { ignores: ['dist', 'release', '.venv', 'test-results'] },
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      'no-undef': 'off',
      'max-lines': ['error', 400],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ['renderer/**'], extends: [reactHooks.configs.flat.recommended] },
  {
    // An index saves these classes field by field (main/store/snapshot.ts), and would miss a `#` member.
    files: [
      'shared/model/*.ts',
      'shared/rules/findings.ts',
      'shared/awp/clock-offset.ts',
      'main/store/signal*.ts',
    ],
    ignores: ['shared/model/fold.ts'],
    rules: {
      'no-restricted-syntax': ['error', { selector: 'PrivateIdentifier', message: 'Use `private`.' }],
    },
  },
  { files: untyped, extends: [typescript.configs.disableTypeChecked] },
);
