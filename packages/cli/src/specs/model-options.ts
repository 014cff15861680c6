// Options that the commands which run a model share.
import type { Options } from 'yargs';
import { common } from './common.js';

export const SPLITS = ['train', 'dev', 'test'] as const;

export const plugins = {
  plugin: { type: 'string', array: true, describe: "File that defines the model's custom encoder or scorer" },
  'allow-changed-plugin': {
    type: 'boolean',
    describe: 'Accept a plugin whose code is not what the model was trained with',
  },
} as const satisfies Record<string, Options>;

export const inference = {
  device: common.device,
  threads: common.threads,
  precision: {
    choices: ['float32', 'int8'],
    default: 'float32',
    describe: 'int8 is quicker for transformers, and slightly less exact',
  },
  ...plugins,
} as const satisfies Record<string, Options>;

export const transcripts = {
  format: { type: 'string', describe: 'Format of the transcripts, as for ingest (default: detected)' },
  encoding: { type: 'string', describe: 'Encoding of the transcripts (default: UTF-8)' },
} as const satisfies Record<string, Options>;
