// Scores and evaluates a million trials with the built CLI, and fails if a command passes 600 MB.
//   npx tsx --conditions=parlance-source tools/scale/trials.ts [TRIALS]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Random, groupBy, range } from '@parlance/core';
import { type Trial, writeCorpus, writeTrials } from '@parlance/data';
import { inventedCorpus } from '../testing/invented-corpus.js';
import { CLI, type Usage, measure } from './measure.js';

const LIMIT_MB = 600;
const INPUTS = '--model run --corpus test.arrow --trials trials.csv';
const COMMANDS = [
  `score ${INPUTS} --out scores.csv`,
  'evaluate --scores scores.csv --report scores.html',
  `evaluate ${INPUTS} --out results`,
];

const folder = mkdtempSync(join(tmpdir(), 'parlance-trials-'));

const parlance = (line: string): Usage => measure([CLI, ...line.split(' ')], folder);

async function writeInputs(count: number): Promise<void> {
  const documents = inventedCorpus({ speakers: 500, calls: 10, seed: 2 }).map((document) => ({
    ...document,
    speaker: `test ${document.speaker}`,
  }));
  const bySpeaker = groupBy(documents, ({ speaker }) => speaker);
  const random = new Random(0, 'trials');
  const trials = range(count).map((): Trial => {
    const left = random.pick(documents);
    const right = random.pick(random.chance(0.1) ? bySpeaker.get(left.speaker)! : documents);
    return { level: 'base', left: left.id, right: right.id, same: left.speaker === right.speaker };
  });
  await writeCorpus(join(folder, 'train.arrow'), inventedCorpus({ speakers: 100 }));
  await writeCorpus(join(folder, 'test.arrow'), documents);
  await writeTrials(join(folder, 'trials.csv'), trials);
}

try {
  await writeInputs(Number(process.argv[2] ?? 1_000_000));
  parlance('train stylometric --corpus train.arrow --out run');
  console.log('| Command | CPU seconds | Peak memory (MB) |\n|---|---|---|');
  for (const line of COMMANDS) {
    const { cpuSeconds, peakBytes } = parlance(line);
    const megabytes = Math.round(peakBytes / 1e6);
    console.log(`| ${line} | ${cpuSeconds.toFixed(0)} | ${megabytes} |`);
    if (megabytes > LIMIT_MB) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
