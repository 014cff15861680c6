// Pins a release: has its CLI write every kind of stored file from invented text, and records its API.
//
//   npx tsx --conditions=parlance-source tools/release/write-fixtures.ts BUILT_CHECKOUT_OF_THE_RELEASE
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { inventedCorpus } from '../testing/invented-corpus.js';
import { describeTypes } from './api-types.js';
import { FIXTURES, JSON_COMMANDS, PLACEHOLDER, copyRelocated, entryPoints } from './fixtures.js';
import { describeCommands, fieldsOf } from './flag-breaks.js';
import { DROPOUT_RUNS, MODEL_RECIPES, PLAIN_RUNS, PLUGIN } from './recipes.js';

const PACKAGES = ['core', 'data', 'engine', 'eval', 'experiments', 'models', 'tracking', 'train'];
const TRIALS_KEPT = 12;

const release = resolve(process.argv[2]);
const folder = mkdtempSync(join(tmpdir(), 'release-'));
const at = (name: string): string => join(folder, name);

function parlance(line: string): Record<string, unknown> {
  console.error(`parlance ${line}`);
  const words = [join(release, 'packages/cli/bin/parlance.js'), ...line.split(' '), '--json'];
  const env = { ...process.env, MLFLOW_TRACKING_URI: undefined };
  return JSON.parse(
    execFileSync(process.execPath, words, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }),
  );
}

function write(name: string, content: string | object): void {
  mkdirSync(dirname(at(name)), { recursive: true });
  writeFileSync(at(name), `${typeof content === 'string' ? content : JSON.stringify(content)}\n`);
}

function writeCorpora(): void {
  const lines = (documents: object[]): string => documents.map((row) => JSON.stringify(row)).join('\n');
  const calls = inventedCorpus({ speakers: 60, utterances: 14 });
  write('scratch/calls.jsonl', lines(calls));
  parlance('ingest scratch/calls.jsonl --skip-utterances 1 --out scratch/calls.arrow');
  parlance('split scratch/calls.arrow --out calls.arrow');
  parlance('trials calls.arrow --split test --out scratch/trials.csv');
  const [header, ...trials] = readFileSync(at('scratch/trials.csv'), 'utf8').trim().split('\n');
  const step = Math.floor(trials.length / TRIALS_KEPT);
  write('trials.csv', [header, ...trials.filter((_, index) => index % step === 0)].join('\n'));
  write('left.txt', calls[0].utterances.join('\n'));
  write('right.txt', calls[1].utterances.join('\n'));

  // Without splits, and with a host who takes one side of most calls.
  const hosted = inventedCorpus({ speakers: 60, calls: 5, utterances: 8, seed: 2 }).map((document, row) =>
    row % 2 === 0 && row < 160 ? { ...document, speaker: 'host' } : document,
  );
  write('scratch/hosted.jsonl', lines(hosted));
  parlance('ingest scratch/hosted.jsonl --out hosted.arrow');
}

function writeModels(): void {
  write('plugin.js', PLUGIN);
  cpSync(join(release, 'packages/models/test/transformer/checkpoints/sbert'), at('scratch/sbert'), {
    recursive: true,
  });
  for (const [name, recipe] of Object.entries(MODEL_RECIPES)) {
    write(`${name}.yaml`, recipe);
    parlance(`train ${name}.yaml --corpus calls.arrow --out scratch/${name} --threads 1`);
    cpSync(at(`scratch/${name}/model`), at(`models/${name}`), { recursive: true });
    rmSync(at(`${name}.yaml`));
  }
  parlance('calibrate --model models/tfidf --corpus calls.arrow --prior 0.2 --out models/recalibrated');
  for (const name of [...Object.keys(MODEL_RECIPES), 'recalibrated']) {
    const plugin = name === 'plugin' ? ' --plugin plugin.js' : '';
    parlance(
      `score --model models/${name} --corpus calls.arrow --trials trials.csv --out scores/${name}.csv${plugin}`,
    );
  }
  parlance('embed --model models/adhominem --corpus calls.arrow --split test --out embeddings.arrow');
  parlance('export --model models/adhominem --out adhominem.onnx');
}

function writeRuns(): void {
  write('recipes/finished.yaml', MODEL_RECIPES.tfidf);
  parlance('train recipes/finished.yaml --corpus hosted.arrow --out finished --threads 1');
  for (const [name, { recipe, corpus }] of Object.entries({ ...DROPOUT_RUNS, ...PLAIN_RUNS })) {
    write(`recipes/${name}.yaml`, recipe);
    const train = `train recipes/${name}.yaml --corpus ${corpus} --threads 1`;
    parlance(`${train} --out paused/${name} --stop-after-epoch 1`);
    parlance(`${train} --out scratch/unbroken-${name}`);
    cpSync(at(`scratch/unbroken-${name}/metrics.jsonl`), at(`unbroken/${name}.jsonl`));
  }
}

function writeSweep(): void {
  write('sweep.yaml', {
    recipe: 'recipes/adhominem.yaml',
    corpus: 'calls.arrow',
    grid: { 'optimiser.learningRate': [0.03, 0.00001] },
    halving: { epochs: [1] },
  });
  parlance('sweep sweep.yaml --out sweep --index 0 --threads 1');
}

function writeBenchmark(): void {
  write('benchmark.yaml', {
    ...{ kind: 'speech', title: 'Calls', data: 'calls.arrow', skipUtterances: 0, nounOverlap: false },
    statistics: { resamples: 20 },
    head: { epochs: 2, units: 2 },
    models: { words: { model: 'models/tfidf', experiments: ['out-of-the-box'] } },
  });
  parlance('benchmark benchmark.yaml --out benchmark');
  // These are large, and nothing reads them again.
  for (const name of ['figures', 'report.html']) rmSync(at(`benchmark/${name}`), { recursive: true });
}

async function writeApi(): Promise<void> {
  const { commands } = await import(join(release, 'packages/cli/dist/specs/index.js'));
  const outputs = JSON_COMMANDS.map((line) => [line, fieldsOf(parlance(line))]);
  write('api/commands.json', JSON.stringify(describeCommands(commands), undefined, 1));
  write('api/outputs.json', JSON.stringify(Object.fromEntries(outputs), undefined, 1));
  write('api/types.json', describeTypes(entryPoints(release, PACKAGES)));
  write(
    'api/hashes.json',
    Object.fromEntries(
      ['calls.arrow', 'hosted.arrow'].map((name) => [name, parlance(`inspect ${name}`).hash]),
    ),
  );
}

writeCorpora();
writeModels();
writeRuns();
writeSweep();
writeBenchmark();
await writeApi();
rmSync(at('scratch'), { recursive: true });
rmSync(FIXTURES, { recursive: true, force: true });
copyRelocated(folder, FIXTURES, folder, PLACEHOLDER);
rmSync(folder, { recursive: true });
