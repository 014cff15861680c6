import type { CommandSpec } from '../command.js';
import { common } from './common.js';
import { plugins } from './model-options.js';

export const exportSpec = {
  name: 'export',
  summary: "Write a model's neural encoder as an ONNX file",
  positionals: {},
  options: {
    model: { ...common.model, demandOption: true },
    out: { type: 'string', demandOption: true, describe: 'File to write (.onnx)' },
    force: common.force,
    ...plugins,
  },
  examples: [['$0 export --model runs/luar --out luar.onnx', 'Export a trained encoder with its tokenizer']],
} as const satisfies CommandSpec;
