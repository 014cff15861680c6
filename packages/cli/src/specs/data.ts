import type { CommandSpec } from '../command.js';
import { common } from './common.js';

const corpus = { ...common.corpus, demandOption: true } as const;
const givenTrials = {
  'from-trials': {
    type: 'string',
    array: true,
    describe:
      "Trial lists: the speech paper's *_trials_info*.json, trials-test.csv, test=FILE, or a folder of them",
  },
  'from-fisher': {
    type: 'string',
    array: true,
    conflicts: 'from-trials',
    describe: "Fisher's folders, from whose tables the speech paper's split and trials are drawn again",
  },
} as const;
const more = {
  type: 'string',
  array: true,
  describe: 'More paths for --from-trials or --from-fisher',
} as const;

export const ingestSpec = {
  name: 'ingest',
  summary: 'Read transcripts into a corpus',
  positionals: {
    paths: { type: 'string', array: true, demandOption: true, describe: 'Files, folders or zip archives' },
  },
  options: {
    out: { type: 'string', describe: 'Corpus file to write (.arrow). Required, except with --preview' },
    preview: {
      type: 'boolean',
      default: false,
      describe: 'Show how the first lines of each format are understood, and write nothing',
    },
    format: {
      type: 'string',
      describe:
        'A format such as vtt, csv or text. A wrong name lists them all (default: recognised from each file)',
    },
    plugin: { type: 'string', array: true, describe: 'File that defines a format of your own' },
    lenient: {
      type: 'boolean',
      default: false,
      describe: 'Warn of a file that seems misread, in place of refusing it',
    },
    encoding: { type: 'string', describe: 'Encoding of text without a byte-order mark (default: utf-8)' },
    column: { type: 'string', array: true, describe: 'Map a column of a table, as in speaker=agent_id' },
    rows: {
      choices: ['documents', 'utterances'],
      describe: 'What a row of a table is (default: told by its columns)',
    },
    'speaker-map': {
      type: 'string',
      describe: 'CSV file,label,speaker, or the file from link: who SPEAKER_00 and the like are',
    },
    aliases: {
      type: 'string',
      describe: 'CSV alias,speaker: names that are one person. Edit the draft that ingest writes',
    },
    metadata: { type: 'string', array: true, describe: 'CSV of labels by id, file, conversation or speaker' },
    folders: { type: 'string', describe: 'What the folders above each file name, as in topic/speaker' },
    domain: {
      type: 'string',
      describe: 'The kind of speech that these files are. Trials stay within a domain',
    },
    labels: {
      choices: ['local', 'global'],
      describe: 'Whether speaker names hold in one conversation or in all (default: told by their form)',
    },
    unnamed: {
      choices: ['drop', 'previous'],
      default: 'drop',
      describe: 'Who gets speech that has no speaker',
    },
    'skip-utterances': {
      type: 'number',
      default: 0,
      describe: 'Drop the first N utterances of every document',
    },
    'min-words': { type: 'number', describe: 'Leave out documents with fewer than N words, once trimmed' },
    'mask-digits': { type: 'boolean', default: false, describe: 'Write every digit as 0' },
    'drop-scripted': { type: 'number', describe: 'Drop lines that at least N speakers say word for word' },
    'scripted-words': {
      type: 'number',
      implies: 'drop-scripted',
      describe: 'Fewest words in a scripted line (default: 6)',
    },
    'trials-out': { type: 'string', describe: "Write PAN's pairs to this trials file" },
    force: common.force,
  },
  examples: [
    ['$0 ingest swda.zip --skip-utterances 5 --out swda.arrow', 'Switchboard, without the introductions'],
    ['$0 ingest exports/ --preview', 'See how each kind of file is understood'],
    ['$0 ingest calls/ --speaker-map who.csv --out calls.arrow', 'Diarised calls, with who each voice is'],
    [
      '$0 ingest log.csv --column speaker=agent --column text=message --out log.arrow',
      'A table with its own names',
    ],
    ['$0 ingest pairs.jsonl truth.jsonl --out pan.arrow --trials-out pan.csv', "PAN's texts and pairs"],
  ],
} as const satisfies CommandSpec;

export const inspectSpec = {
  name: 'inspect',
  summary: 'Show what a corpus, a model or a run holds',
  positionals: {
    path: { type: 'string', demandOption: true, describe: 'Corpus file, model folder or run folder' },
  },
  options: {},
  examples: [
    ['$0 inspect calls.arrow', 'Counts, splits, and the trials that each level can give'],
    ['$0 inspect runs/first --json', "A run's settings and results"],
  ],
} as const satisfies CommandSpec;

export const splitSpec = {
  name: 'split',
  summary: 'Assign the speakers of a corpus to train, dev and test',
  positionals: { corpus, more },
  options: {
    out: { type: 'string', demandOption: true, describe: 'Corpus file to write (.arrow)' },
    seed: common.seed,
    dev: { type: 'number', describe: 'Share of the documents for dev (default: 0.2)' },
    test: { type: 'number', describe: 'Share of the documents for test (default: 0.2)' },
    kind: {
      choices: ['speakers', 'open', 'closed'],
      describe:
        'speakers (default): none in two splits; open: no topic either; closed: the same speakers in all',
    },
    like: {
      type: 'string',
      conflicts: ['dev', 'test', 'kind'],
      describe: 'Copy the splits of another transcription',
    },
    ...givenTrials,
    force: common.force,
  },
  examples: [
    ['$0 split all.arrow --out split.arrow', '60, 20 and 20 per cent, with no speaker in two splits'],
    ['$0 split pan.arrow --kind open --out open.arrow', 'No author and no fandom in two splits'],
    [
      '$0 split fisher.arrow --from-trials trials_data/ --out split.arrow',
      'Keep the speakers of given trials apart',
    ],
  ],
} as const satisfies CommandSpec;

export const trialsSpec = {
  name: 'trials',
  summary: 'Draw base, hard and harder trials from a corpus',
  positionals: { corpus, more },
  options: {
    out: { type: 'string', demandOption: true, describe: 'Trials file to write (.csv)' },
    split: { choices: ['train', 'dev', 'test', 'all'], default: 'test', describe: 'Whose documents to pair' },
    seed: common.seed,
    match: {
      choices: ['gender', 'role'],
      array: true,
      describe: 'Both sides of a trial agree on this label',
    },
    level: {
      choices: ['base', 'hard', 'harder'],
      array: true,
      describe: 'Only this level (default: all that are possible)',
    },
    'max-per-speaker': {
      type: 'number',
      describe: 'Most positive trials of one speaker at a level (default: 20)',
    },
    protocol: {
      choices: ['balanced', 'paper'],
      describe: "paper: the speech paper's greedy caps per topic (default: balanced)",
    },
    ...givenTrials,
    'also-in': { type: 'string', array: true, describe: 'Use only documents that this corpus has too' },
    force: common.force,
  },
  examples: [
    ['$0 trials split.arrow --split test --out test.csv', 'Balanced trials of every level'],
    ['$0 trials calls.arrow meetings.arrow --out test.csv', 'Trials within each of two corpora'],
    ['$0 trials split.arrow --match gender --out matched.csv', 'Trials in which gender gives nothing away'],
    [
      '$0 trials ldc.arrow --from-fisher p1 p2 --also-in bbn.arrow --out test.csv',
      "The speech paper's test trials",
    ],
  ],
} as const satisfies CommandSpec;

export const dataCommands: CommandSpec[] = [ingestSpec, inspectSpec, splitSpec, trialsSpec];
