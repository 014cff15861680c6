// The commands that say who is who.
import type { CommandSpec } from '../command.js';
import { common } from './common.js';
import { SPLITS, inference, transcripts } from './model-options.js';

const model = { ...common.model, demandOption: true } as const;
const corpus = { ...common.corpus, demandOption: true } as const;

export const identifySpec = {
  name: 'identify',
  summary: 'Rank the speakers of a corpus for a transcript',
  positionals: { files: { type: 'string', array: true, describe: 'The query: transcripts of one person' } },
  options: {
    model,
    corpus,
    speaker: {
      type: 'string',
      array: true,
      describe: 'Whose turns to take from dialogues: once, or once for each file',
    },
    id: {
      type: 'string',
      describe: 'Use this document of the corpus as the query, and leave out its conversation',
    },
    split: { choices: SPLITS, describe: 'Search only this split' },
    top: { type: 'number', default: 10, describe: 'How many speakers to list' },
    ...transcripts,
    ...inference,
  },
  examples: [
    [
      'parlance identify --model runs/speech --corpus calls.arrow june.vtt --speaker "Speaker 2"',
      'Who is Speaker 2?',
    ],
  ],
} as const satisfies CommandSpec;

export const peopleCommands: CommandSpec[] = [identifySpec];
