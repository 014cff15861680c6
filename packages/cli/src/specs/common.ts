// Options that several commands share.
import type { Options } from 'yargs';

export const common = {
  corpus: { type: 'string', describe: 'Corpus file (.arrow)' },
  device: { choices: ['cpu', 'gpu'], default: 'cpu', describe: 'Where to compute' },
  force: { type: 'boolean', default: false, describe: 'Replace an existing result' },
  model: {
    type: 'string',
    describe:
      'Model or run folder, general, hf:owner/name, models:/NAME/VERSION, models:/NAME@alias or runs:/ID/model',
  },
  seed: { type: 'number', default: 0, describe: 'Random seed' },
  threads: { type: 'number', describe: 'Processor threads (default: all cores)' },
} as const satisfies Record<string, Options>;
