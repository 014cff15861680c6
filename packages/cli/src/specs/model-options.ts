// Options that the commands which run a model share.
import type { Options } from 'yargs';
import { common } from './common.js';

export const SPLITS = ['train', 'dev', 'test'] as const;

export const inference = {
  device: common.device,
  threads: common.threads,
  precision: {
    choices: ['float32', 'int8'],
    default: 'float32',
    describe: 'int8 is quicker for transformers, and slightly less exact',
  },
  plugin: { type: 'string', array: true, describe: "File that defines the model's custom encoder" },
} as const satisfies Record<string, Options>;

export const transcripts = {
  format: { type: 'string', describe: 'Format of the transcripts, as for ingest (default: detected)' },
  encoding: { type: 'string', describe: 'Encoding of the transcripts (default: UTF-8)' },
} as const satisfies Record<string, Options>;
