// The commands that put a model to use.
import type { Options } from 'yargs';
import type { CommandSpec } from '../command.js';
import { common } from './common.js';

const SPLITS = ['train', 'dev', 'test'] as const;

const inference = {
  device: common.device,
  threads: common.threads,
  precision: {
    choices: ['float32', 'int8'],
    default: 'float32',
    describe: 'int8 is quicker for transformers, and slightly less exact',
  },
  plugin: { type: 'string', array: true, describe: "File that defines the model's custom encoder" },
} as const satisfies Record<string, Options>;

const transcripts = {
  format: { type: 'string', describe: 'Format of the transcripts, as for ingest (default: detected)' },
  encoding: { type: 'string', describe: 'Encoding of the transcripts (default: UTF-8)' },
} as const satisfies Record<string, Options>;

const model = { ...common.model, demandOption: true } as const;
const corpus = { ...common.corpus, demandOption: true } as const;

export const embedSpec = {
  name: 'embed',
  summary: 'Write one vector for each document of a corpus',
  positionals: {},
  options: {
    model,
    corpus,
    out: { type: 'string', demandOption: true, describe: 'Embeddings file to write (.arrow)' },
    split: { choices: SPLITS, describe: 'Embed only this split' },
    force: common.force,
    ...inference,
  },
  examples: [
    ['parlance embed --model runs/speech --corpus calls.arrow --out vectors.arrow', 'Embed every document'],
  ],
} as const satisfies CommandSpec;

export const scoreSpec = {
  name: 'score',
  summary: 'Score each trial of a trials file',
  positionals: {},
  options: {
    model,
    corpus,
    trials: { type: 'string', demandOption: true, describe: 'Trials file (.csv)' },
    out: { type: 'string', describe: "Scores file to write (.csv), or PAN's answers if it ends in .jsonl" },
    answers: { type: 'string', describe: "PAN's answers.jsonl to write, as well as --out or in its place" },
    prior: { type: 'number', describe: "Prior of one speaker behind `probability` (default: the model's)" },
    force: common.force,
    ...inference,
  },
  examples: [
    [
      'parlance score --model runs/speech --corpus calls.arrow --trials test.csv --out scores.csv',
      'Score trials',
    ],
    [
      'parlance score --model runs/pan --corpus pan.arrow --trials pairs.csv --answers answers.jsonl',
      'Answer PAN pairs',
    ],
  ],
} as const satisfies CommandSpec;

export const evaluateSpec = {
  name: 'evaluate',
  summary: "Measure a model, a scores file or PAN's answers",
  positionals: {},
  options: {
    model: common.model,
    corpus: {
      ...common.corpus,
      describe: 'Corpus file (.arrow). With --scores, it supplies speakers and texts',
    },
    trials: { type: 'string', describe: "Trials file (default: made from the corpus's test split)" },
    split: { choices: SPLITS, describe: 'Make the trials from this split (default: test)' },
    match: { choices: ['gender', 'role'], describe: 'Make trials whose two sides agree on this label' },
    'allow-seen': { type: 'boolean', describe: 'Accept trials with speakers that the model was trained on' },
    scores: { type: 'string', describe: 'Scores file (.csv) to measure' },
    answers: { type: 'string', describe: "PAN's answers.jsonl to measure" },
    truth: { type: 'string', describe: "PAN's truth.jsonl" },
    edition: {
      type: 'number',
      choices: [2020, 2021, 2022, 2023],
      default: 2021,
      describe: "Year of PAN's evaluator",
    },
    against: {
      type: 'string',
      describe: "Another model's scores (or answers) on the same trials, to compare with",
    },
    audit: { type: 'boolean', describe: 'Check for shortcuts: gender, role, length, order and topic' },
    errors: { type: 'number', describe: 'Show this many of the worst trials' },
    retrieval: {
      type: 'boolean',
      default: true,
      describe: 'Measure recall@k and MRR (--no-retrieval skips them)',
    },
    'recall-at': { type: 'number', array: true, describe: 'A k for recall@k (default: 1, 5, 8 and 10)' },
    bootstrap: {
      choices: ['speakers', 'trials', 'paper'],
      default: 'speakers',
      describe: 'What the intervals resample',
    },
    resamples: { type: 'number', default: 1000, describe: 'Bootstrap resamples; 0 for no intervals' },
    confidence: { type: 'number', default: 0.95, describe: 'Coverage of the intervals' },
    'dcf-prior': {
      type: 'number',
      default: 0.05,
      describe: 'Share of same-speaker trials that minDCF assumes',
    },
    report: { type: 'string', describe: 'Write a page with the tables and plots (.html)' },
    out: { type: 'string', describe: 'Folder to write report.html, results.json and scores.csv into' },
    force: common.force,
    seed: common.seed,
    ...inference,
  },
  examples: [
    [
      'parlance evaluate --model runs/speech --corpus calls.arrow --audit',
      'Test on unseen speakers, and audit',
    ],
    ['parlance evaluate --scores scores.csv --report report.html', 'Measure and plot a scores file'],
    ['parlance evaluate --scores new.csv --against old.csv', 'Compare two models on the same trials'],
    ['parlance evaluate --answers answers.jsonl --truth truth.jsonl --edition 2020', "PAN 2020's measures"],
  ],
} as const satisfies CommandSpec;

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
    ['parlance verify --model runs/speech one.txt other.txt', 'Compare two texts'],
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

export const scoringCommands: CommandSpec[] = [embedSpec, scoreSpec, evaluateSpec, verifySpec, identifySpec];
