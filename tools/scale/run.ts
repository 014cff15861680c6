// Times the built CLI on large invented corpora. See docs/scale.md.
//   npx tsx --conditions=parlance-source tools/scale/run.ts [CASE...] [--steps ingest,split,…] [--folder DIR] [--keep]
import { existsSync, mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { type CorpusShape, writeJsonLines } from './corpus.js';
import { CLI, measure } from './measure.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const CASES: Record<string, CorpusShape & { onlyIngest?: boolean }> = {
  'pan-large': { documents: 500_000, speakers: 150_000, topics: 1600, utterances: 66 },
  utterances: {
    documents: 130_000,
    speakers: 40_000,
    topics: 40,
    utterances: 110,
    rowPerUtterance: true,
    onlyIngest: true,
  },
  fisher: { documents: 23_000, speakers: 12_000, topics: 40, utterances: 100 },
  'fisher-x10': { documents: 230_000, speakers: 120_000, topics: 40, utterances: 100 },
};

function report(name: string, step: string, args: string[], inputBytes?: number): void {
  const { seconds, cpuSeconds, peakBytes } = measure(args);
  const rate = inputBytes
    ? `${Math.round(inputBytes / 1e6)} MB at ${Math.round(inputBytes / 1e6 / seconds)} MB/s`
    : '';
  console.log(
    `| ${[name, step, seconds.toFixed(1), cpuSeconds.toFixed(1), Math.round(peakBytes / 1e6), rate].join(' | ')} |`,
  );
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    folder: { type: 'string' },
    keep: { type: 'boolean' },
    steps: { type: 'string', default: 'ingest,split,trials,pairs,speakers' },
  },
});
const unknown = positionals.find((name) => !(name in CASES));
if (unknown) throw new Error(`No case "${unknown}". There are: ${Object.keys(CASES).join(', ')}.`);
const folder = values.folder ?? mkdtempSync(join(tmpdir(), 'parlance-scale-'));
mkdirSync(folder, { recursive: true });

console.log('| Case | Step | Seconds | CPU seconds | Peak memory (MB) | Input |\n|---|---|---|---|---|---|');
for (const name of positionals.length > 0 ? positionals : Object.keys(CASES)) {
  const files = ['.jsonl', '.arrow', '-split.arrow', '.csv'].map((end) => join(folder, name + end));
  const [input, corpus, split, trials] = files;
  const steps: Record<string, string[]> = {
    ingest: [CLI, 'ingest', input, '--out', corpus, '--force'],
    split: [CLI, 'split', corpus, '--out', split, '--force'],
    trials: [CLI, 'trials', corpus, '--split', 'all', '--out', trials, '--force'],
    pairs: [here('resample.js'), corpus, 'pairs'],
    speakers: [here('resample.js'), corpus, 'speakers'],
  };
  try {
    if (!existsSync(input)) writeJsonLines(input, CASES[name]);
    for (const [step, args] of Object.entries(steps)) {
      if (!values.steps.split(',').includes(step) || (CASES[name].onlyIngest && step !== 'ingest')) continue;
      report(name, step, args, step === 'ingest' ? statSync(input).size : undefined);
    }
  } finally {
    if (!values.keep) for (const file of files) rmSync(file, { force: true });
  }
}
if (!values.folder && !values.keep) rmSync(folder, { recursive: true });
