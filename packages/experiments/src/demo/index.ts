// The whole way from text to a table of results, on data that ships with Parlance.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type TaskOptions, writeFileAtomic } from '@parlance/core';
import {
  type Corpus,
  type Trial,
  assignSplits,
  ingest,
  makeTrials,
  memoryCorpus,
  openCorpus,
} from '@parlance/data';
import type { Device } from '@parlance/engine';
import { loadModel } from '@parlance/models';
import { type Verification, verify } from '@parlance/recognition';
import { loadRecipe, train } from '@parlance/train';
import { type ModelEvaluation, evaluateModel } from '../evaluate/index.js';
import { stateOfTheUnionPassages } from './passages.js';
import { DEMO_RECIPE } from './recipe.js';

/** The settings of `runDemo`. */
export interface DemoOptions extends TaskOptions {
  out: string;
  epochs?: number;
  /** Start again. Otherwise a run that is in `out` is continued, or reused if it has finished. */
  force?: boolean;
  device?: Device;
  threads?: number;
}

/** Where the demo's corpus and run are, and how its model did. */
export interface DemoResult {
  corpus: string;
  run: string;
  /** The test speakers, whom training never saw. */
  speakers: string[];
  evaluation: ModelEvaluation;
  /** What the model that ships says of two passages by one test speaker. */
  example?: { left: string; right: string; verification: Verification };
}

/** Trains a small AdHominem on State of the Union passages, and evaluates it on other presidents. */
export async function runDemo(options: DemoOptions): Promise<DemoResult> {
  const { out, force, epochs = DEMO_RECIPE.training.epochs } = options;
  const recipe = await loadRecipe(DEMO_RECIPE, { set: { 'training.epochs': epochs } });
  const [passages, path, run] = ['state-of-the-union.jsonl', 'state-of-the-union.arrow', 'run'].map((name) =>
    join(out, name),
  );
  if (force || !existsSync(passages)) await writePassages(passages);
  if (force || !existsSync(path)) {
    const { documents, speakers } = await ingest([passages], path, options);
    options.onMessage?.(`Ingested ${documents} passages by ${speakers} presidents.`);
  }
  const corpus = await openCorpus(path);
  try {
    await train(recipe, { ...options, corpus, out: run, resume: !force, devTrials: trialsOf(corpus, 'dev') });
    const model = await loadModel(run, options);
    const settings = { ...options, trials: trialsOf(corpus, 'test'), retrieval: false };
    const evaluation = await evaluateModel(model, corpus, settings).finally(() => model.dispose());
    const speakers = new Set(corpus.rowsIn('test').map((row) => corpus.entries[row].speaker!));
    return {
      corpus: path,
      run,
      speakers: [...speakers],
      evaluation,
      example: await askGeneral(corpus, options),
    };
  } finally {
    await corpus.close();
  }
}

/** The first same-speaker trial, whatever the answer is. */
async function askGeneral(corpus: Corpus, options: TaskOptions): Promise<DemoResult['example']> {
  const { left, right } = trialsOf(corpus, 'test').find(({ same }) => same)!;
  const [one, other] = await corpus.read([left, right].map((id) => corpus.rowOf(id)!));
  const general = await loadModel('general');
  return { left, right, verification: await verify(general, [one.utterances], [other.utterances], options) };
}

async function writePassages(path: string): Promise<void> {
  const documents = await stateOfTheUnionPassages();
  const splits = assignSplits(memoryCorpus(documents), { dev: 0.2, test: 0.3 });
  const lines = documents.map((document, row) => `${JSON.stringify({ ...document, split: splits[row] })}\n`);
  await writeFileAtomic(path, lines.join(''));
}

/** An address has one speaker, so there is no `harder` level. */
function trialsOf(corpus: Corpus, split: 'dev' | 'test'): Trial[] {
  return makeTrials(corpus, { split, levels: ['base', 'hard'], maxPerSpeaker: 100 });
}
