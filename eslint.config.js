import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const belowTrain = ['core', 'data', 'engine', 'tracking', 'eval', 'models'];
const mayImport = {
  core: [],
  data: ['core'],
  engine: ['core'],
  tracking: ['core'],
  eval: ['core', 'data'],
  models: ['core', 'data', 'engine'],
  recognition: ['core', 'data', 'models', 'eval'],
  train: belowTrain,
  experiments: [...belowTrain, 'recognition', 'train'],
  cli: [...belowTrain, 'recognition', 'train', 'experiments'],
};

export default defineConfig(
  { ignores: ['**/dist/', 'lib/', '**/vendor/', '.nx/', '**/.venv/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['**/*.js', '**/*.mjs'],
    languageOptions: { globals: { console: 'readonly', process: 'readonly', URL: 'readonly' } },
  },
  {
    files: ['packages/*/src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { '@nx': nx },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@nx/enforce-module-boundaries': [
        'error',
        {
          checkDynamicDependenciesExceptions: ['@parlance/.*'],
          depConstraints: Object.entries(mayImport).map(([sourceTag, onlyDependOnLibsWithTags]) => ({
            sourceTag,
            onlyDependOnLibsWithTags,
          })),
        },
      ],
    },
  },
  {
    // The types of these settings are inferred from their schemas.
    files: ['packages/experiments/src/benchmark/*/config.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': 'off' },
  },
  {
    // Libraries never print or exit.
    files: ['packages/*/src/**/*.ts'],
    ignores: ['packages/cli/**'],
    rules: {
      'no-console': 'error',
      'no-restricted-properties': ['error', { object: 'process', property: 'exit' }],
    },
  },
);
