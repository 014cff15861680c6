import type { CommandSpec } from '../command.js';
import { common } from './common.js';

export const benchmarkSpec = {
  name: 'benchmark',
  summary: "Run a paper's experiments, and write their tables and figures",
  positionals: {
    config: {
      type: 'string',
      demandOption: true,
      describe: 'A config file, or fisher, swda, pan or pan-open',
    },
  },
  options: {
    data: {
      type: 'string',
      array: true,
      describe: "The corpus as downloaded, or a .arrow file. Repeat it for Fisher's two parts",
    },
    out: {
      type: 'string',
      demandOption: true,
      describe: 'Folder for the report. Run again to continue there',
    },
    only: { type: 'string', array: true, describe: 'Run only these models (names, comma-separated)' },
    skip: { type: 'string', array: true, describe: 'Leave out these models' },
    set: { type: 'string', array: true, describe: 'Change a setting of the config: key=value' },
    cache: { type: 'string', describe: 'Folder for trained models, vectors and scores (default: OUT/cache)' },
    device: common.device,
    threads: common.threads,
    force: { ...common.force, describe: 'Replace a result that came from other settings, data or models' },
  },
  examples: [
    ['$0 benchmark swda --data swda.zip --out results/swda', 'The six experiments on Switchboard'],
    [
      '$0 benchmark fisher --data fe_03_p1_tran --data fe_03_p2_tran --out results/fisher',
      "The speech paper's tables",
    ],
    [
      '$0 benchmark pan --data pan20-small --set test=pan20-test --out results/pan',
      'Train, and write answers.jsonl',
    ],
  ],
} as const satisfies CommandSpec;

export const benchmarkCommands: CommandSpec[] = [benchmarkSpec];
