import type { CommandSpec } from '../command.js';
import { common } from './common.js';
import { inference, transcripts } from './model-options.js';

const model = { ...common.model, default: 'general' } as const;

export const verifySpec = {
  name: 'verify',
  summary: 'Say whether two transcripts come from one speaker',
  positionals: {
    files: {
      type: 'string',
      array: true,
      describe: 'The left and the right transcript, or a folder for each',
    },
  },
  options: {
    model,
    left: { type: 'string', array: true, describe: 'A transcript for the left side; repeat it for several' },
    right: {
      type: 'string',
      array: true,
      describe: 'A transcript for the right side; repeat it for several',
    },
    'left-speaker': {
      type: 'string',
      array: true,
      describe: 'Whose turns to take on the left: once, or once for each file',
    },
    'right-speaker': { type: 'string', array: true, describe: 'Whose turns to take on the right' },
    prior: { type: 'number', describe: "Probability of one speaker before reading (default: the model's)" },
    threshold: {
      type: 'number',
      default: 0.9,
      describe: 'Probability that "same" or "different" must reach',
    },
    explain: {
      requiresArg: false,
      coerce: (value: unknown) => (value === true ? 'explanation.html' : String(value)),
      describe: 'Write a page on what drove the score (default: explanation.html)',
    },
    force: common.force,
    ...transcripts,
    ...inference,
  },
  examples: [
    ['parlance verify one.txt other.txt', 'Compare two texts, with the model that ships'],
    [
      'parlance verify --model runs/speech may.vtt june.vtt --left-speaker Chair --right-speaker "Speaker 2"',
      'Compare two voices in dialogues',
    ],
    [
      'parlance verify --model runs/speech --left a.txt --left b.txt --right c.txt --explain why.html',
      'Two files on one side, explained',
    ],
  ],
} as const satisfies CommandSpec;

export const verifyCommands: CommandSpec[] = [verifySpec];
