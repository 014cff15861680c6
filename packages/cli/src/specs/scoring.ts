// The commands that embed, score and measure.
import type { CommandSpec } from '../command.js';
import { common } from './common.js';
import { SPLITS, inference } from './model-options.js';

const model = { ...common.model, demandOption: true } as const;
const corpus = { ...common.corpus, demandOption: true } as const;
const corpora = {
  ...common.corpus,
  array: true,
  describe: 'Corpus file (.arrow). Repeat it to join several, each as a domain',
} as const;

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
    corpus: { ...corpora, demandOption: true },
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
    corpus: { ...corpora, describe: `${corpora.describe}. With --scores, it supplies speakers and texts` },
    trials: {
      type: 'string',
      describe:
        "Trials file (default: made from the corpus's test split). With --scores, the key that labels them",
    },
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
    audit: {
      type: 'boolean',
      describe: 'Check for shortcuts: gender, role, length, order, topic, domain and layout',
    },
    words: {
      type: 'string',
      array: true,
      describe: 'Measure the trials again with each text cut to these lengths, such as 25,100,400',
    },
    errors: { type: 'number', describe: 'Show this many of the worst trials' },
    retrieval: {
      type: 'boolean',
      default: true,
      describe: 'Measure recall@k, MRR and open-set identification (--no-retrieval skips them)',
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
    log: {
      type: 'boolean',
      default: true,
      describe:
        "With MLFLOW_TRACKING_URI, add the figures and the page to the model's run (--no-log does not)",
    },
    force: common.force,
    seed: common.seed,
    ...inference,
  },
  examples: [
    [
      'parlance evaluate --model runs/speech --corpus calls.arrow --audit',
      'Test on unseen speakers, and audit',
    ],
    [
      'parlance evaluate --model runs/speech --corpus calls.arrow --words 25,100,400',
      'See how many words it needs',
    ],
    ['parlance evaluate --scores scores.csv --report report.html', 'Measure and plot a scores file'],
    ['parlance evaluate --scores new.csv --against old.csv', 'Compare two models on the same trials'],
    ['parlance evaluate --answers answers.jsonl --truth truth.jsonl --edition 2020', "PAN 2020's measures"],
  ],
} as const satisfies CommandSpec;

export const scoringCommands: CommandSpec[] = [embedSpec, scoreSpec, evaluateSpec];
