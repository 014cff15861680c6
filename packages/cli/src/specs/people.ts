// The commands that say who is who.
import type { CommandSpec } from '../command.js';
import { common } from './common.js';
import { SPLITS, inference, transcripts } from './model-options.js';

const model = { ...common.model, default: 'general' } as const;

export const linkSpec = {
  name: 'link',
  summary: 'Group the voices of many recordings into people',
  positionals: {},
  options: {
    model,
    corpus: { ...common.corpus, demandOption: true },
    out: {
      type: 'string',
      demandOption: true,
      describe: 'Links file to write (.csv), for ingest --speaker-map',
    },
    report: {
      type: 'string',
      describe: 'Write a page for checking the groups (.html). It quotes each voice',
    },
    split: { choices: SPLITS, describe: 'Link only this split' },
    'split-voices': {
      type: 'boolean',
      describe: 'The diariser splits people, so voices of one recording may be joined',
    },
    'min-probability': {
      type: 'number',
      describe: 'Leave a voice alone below this probability (default: 0.5)',
    },
    blind: { type: 'boolean', describe: "Set the corpus's names aside, and measure the links against them" },
    truth: { type: 'string', describe: 'Measure the links against this CSV of id,speaker' },
    force: common.force,
    seed: common.seed,
    ...inference,
  },
  examples: [
    ['parlance link --corpus meetings.arrow --out links.csv --report links.html', 'Who is who?'],
    [
      'parlance link --model runs/speech --corpus calls.arrow --split test --blind --out links.csv',
      'Measure linking',
    ],
  ],
} as const satisfies CommandSpec;

export const enrolSpec = {
  name: 'enrol',
  summary: 'Keep a gallery of known people',
  positionals: {},
  options: {
    model,
    corpus: { ...common.corpus, describe: 'Corpus (.arrow) whose named speakers to enrol' },
    split: { choices: SPLITS, describe: 'Enrol only this split' },
    out: { type: 'string', describe: 'Gallery file to write (.arrow)' },
    gallery: {
      type: 'string',
      describe: 'Gallery to add to or remove from. Without --out, it is changed in place',
    },
    remove: {
      type: 'string',
      array: true,
      describe: 'A person to remove from --gallery, with all their data',
    },
    force: common.force,
    ...inference,
  },
  examples: [
    ['parlance enrol --corpus staff.arrow --out gallery.arrow', 'Make a gallery'],
    ['parlance enrol --gallery gallery.arrow --corpus newcomers.arrow', 'Add people or recordings'],
    ['parlance enrol --gallery gallery.arrow --remove Chair', 'Remove a person'],
  ],
} as const satisfies CommandSpec;

export const identifySpec = {
  name: 'identify',
  summary: 'Say who spoke: a person of a gallery or none, or the closest in a corpus',
  positionals: {
    files: { type: 'string', array: true, describe: 'Transcripts to ask about, or folders of them' },
  },
  options: {
    model: { ...common.model, describe: `${common.model.describe} (default with --gallery: general)` },
    gallery: { type: 'string', describe: 'Gallery (.arrow) from enrol' },
    queries: { type: 'string', describe: 'Corpus (.arrow) to ask the gallery about, one document at a time' },
    out: { type: 'string', describe: "File to write the gallery's answers to (.csv)" },
    'stranger-prior': {
      type: 'number',
      describe: 'Probability, before reading, that a speaker is not enrolled (default: 0.5)',
    },
    threshold: {
      type: 'number',
      describe: 'Probability that a person must reach to be named (default: 0.8)',
    },
    'one-person': { type: 'boolean', describe: "The transcripts are all one person's, as --speaker implies" },
    corpus: {
      ...common.corpus,
      describe: "Corpus (.arrow) whose speakers to rank for one person's transcripts",
    },
    speaker: {
      type: 'string',
      array: true,
      describe: 'Whose turns to take from dialogues: once, or once for each file',
    },
    id: {
      type: 'string',
      describe: 'Use this document of the corpus as the query, and leave out its conversation',
    },
    split: { choices: SPLITS, describe: 'Take only this split of --corpus or --queries' },
    top: { type: 'number', default: 10, describe: 'How many speakers to list' },
    force: common.force,
    ...transcripts,
    ...inference,
  },
  examples: [
    ['parlance identify --gallery gallery.arrow june.vtt', 'Who is each voice in this meeting?'],
    [
      'parlance identify --gallery gallery.arrow --queries calls.arrow --out answers.csv',
      'Ask about a whole corpus',
    ],
    [
      'parlance identify --model runs/speech --corpus calls.arrow june.vtt --speaker "Speaker 2"',
      "Rank a corpus's speakers for Speaker 2",
    ],
  ],
} as const satisfies CommandSpec;

export const serveSpec = {
  name: 'serve',
  summary: 'Compare, embed and identify over HTTP',
  positionals: {},
  options: {
    model,
    gallery: { type: 'string', describe: 'Gallery (.arrow) for /identify' },
    host: {
      type: 'string',
      default: '127.0.0.1',
      describe: 'Address to listen on. Any but loopback needs a token',
    },
    port: { type: 'number', default: 8377, describe: 'Port to listen on; 0 takes a free one' },
    'token-file': {
      type: 'string',
      describe: 'File with the token that clients must send (default: $PARLANCE_TOKEN)',
    },
    workers: { type: 'number', describe: 'Processes that hold the model (default: one a core, from 2 to 4)' },
    'max-bytes': { type: 'number', describe: 'Largest request body (default: 4 MiB)' },
    'max-queue': { type: 'number', describe: 'Requests that may wait for a worker (default: 256)' },
    'stop-with-stdin': {
      type: 'boolean',
      describe: 'Stop when standard input closes, as it does when a parent process dies',
    },
    ...inference,
    threads: {
      ...inference.threads,
      describe: 'Processor threads for each worker (default: its share of the cores)',
    },
  },
  examples: [
    ['parlance serve', 'Serve the general model on this machine'],
    [
      'parlance serve --model runs/speech --gallery gallery.arrow --host 0.0.0.0 --token-file token.txt',
      'Serve other machines',
    ],
  ],
} as const satisfies CommandSpec;

export const peopleCommands: CommandSpec[] = [linkSpec, enrolSpec, identifySpec, serveSpec];
