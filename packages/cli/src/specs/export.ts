import type { CommandSpec } from '../command.js';
import { common } from './common.js';

export const exportSpec = {
  name: 'export',
  summary: 'Write an AdHominem or transformer encoder as an ONNX file',
  positionals: {},
  options: {
    model: { ...common.model, demandOption: true },
    out: { type: 'string', demandOption: true, describe: 'File to write (.onnx)' },
    force: common.force,
  },
  examples: [['$0 export --model runs/luar --out luar.onnx', 'Export a trained encoder with its tokenizer']],
} as const satisfies CommandSpec;
