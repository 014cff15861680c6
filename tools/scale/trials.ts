// Scores and evaluates a million trials with the built CLI, and fails if a command passes 600 MB.
//   npx tsx --conditions=parlance-source tools/scale/trials.ts [TRIALS]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Random, groupBy, range } from '@parlance/core';
import { type Trial, writeCorpus, writeTrials } from '@parlance/data';
import { inventedCorpus } from '../testing/invented-corpus.js';

const LIMIT_MB = 600;
const INPUTS = '--model run --corpus test.arrow --trials trials.csv';
const COMMANDS = [
  `score ${INPUTS} --out scores.csv`,
  'evaluate --scores scores.csv --report scores.html',
  `evaluate ${INPUTS} --out results`,
];

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'parlance-trials-'));

function parlance(line: string): NodeJS.ResourceUsage {
  const words = [
    '--import',
    here('report-usage.js'),
    here('../../packages/cli/bin/parlance.js'),
    ...line.split(' '),
  ];
  const { status, output } = spawnSync(process.execPath, words, {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`parlance ${line} failed:\n${output[2]}`);
  return JSON.parse(output[3]!) as NodeJS.ResourceUsage;
}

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
    const { userCPUTime, systemCPUTime, maxRSS } = parlance(line);
    const megabytes = Math.round((maxRSS * 1024) / 1e6);
    console.log(`| ${line} | ${((userCPUTime + systemCPUTime) / 1e6).toFixed(0)} | ${megabytes} |`);
    if (megabytes > LIMIT_MB) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
