// A row of the benchmark as a model: loaded if the config names a trained one, otherwise trained into the cache.
import { existsSync } from 'node:fs';
import { EnvironmentError, InputError, ParlanceError } from '@parlance/core';
import type { Corpus, Trial } from '@parlance/data';
import { type Model, type StoredModel, openModel, readModel } from '@parlance/models';
import { isNamedModel } from '@parlance/models/internal';
import { flattenSettings, isRunFolder } from '@parlance/tracking';
import { type Recipe, loadRecipe, train } from '@parlance/train';
import { contentKey } from './cache.js';
import type { ModelEntry } from './config-parts.js';
import type { Job } from './job.js';
import { stampOf } from './sources.js';

export interface Contender {
  stored: StoredModel;
  /** Equal for models that give equal scores. */
  key: string;
  /** Where its training was logged, if anywhere. */
  runFolder?: string;
  plugins: string[];
}

export interface TrainingData {
  corpus: Corpus;
  /** Without any, they are drawn. */
  devTrials?: Trial[];
}

export function recipeOf({ recipe, set, fitOn }: ModelEntry): Promise<Recipe> {
  return loadRecipe(recipe!, {
    set: { ...Object.fromEntries(flattenSettings(set)), ...(fitOn && { 'encoder.corpus': fitOn }) },
  });
}

/** Finds misspelt recipes and missing files now, rather than after the models before them have trained. */
export async function checkEntries(entries: Record<string, ModelEntry>): Promise<void> {
  for (const [name, entry] of Object.entries(entries)) {
    const paths = [isNamedModel(entry.model ?? '') ? undefined : entry.model, entry.fitOn, ...entry.plugins];
    const missing = paths.find((path) => path !== undefined && !existsSync(path));
    if (missing) throw new InputError(`models.${name}: ${missing} does not exist.`);
    if (!entry.recipe || entry.model) continue;
    await recipeOf(entry).catch((error: unknown) => {
      throw error instanceof InputError ? new InputError(`models.${name}: ${error.message}`) : error;
    });
  }
}

/** Returns the reason, as text, if the row is to be left out. */
export async function obtainContender(
  name: string,
  entry: ModelEntry,
  data: TrainingData,
  job: Job,
): Promise<Contender | string> {
  if (!entry.model && !entry.recipe) return `It needs ${entry.needs}.`;
  try {
    if (entry.model) return await readContender(entry.model, entry.plugins, job);
    const recipe = await recipeOf(entry);
    const inputs = [recipe, await stampsIn(recipe), data.corpus.hash(), data.devTrials, job.seed];
    const out = job.cache.runFolder(name, inputs);
    const { device, threads } = job.compute;
    await train(recipe, { ...job.task, ...data, out, seed: job.seed, device, threads, resume: true });
    return await readContender(out, recipe.plugins ?? [], job);
  } catch (error) {
    const isFromHub = entry.model?.startsWith('hf:') && error instanceof ParlanceError;
    if (entry.optional && (isFromHub || error instanceof EnvironmentError)) return error.message;
    throw error;
  }
}

/** Opens the model for as long as `use` takes. */
export async function withModel<Result>(
  { stored, plugins }: Pick<Contender, 'stored' | 'plugins'>,
  job: Job,
  use: (model: Model) => Promise<Result>,
): Promise<Result> {
  const model = await openModel(stored, { ...job.task, ...job.compute, plugins });
  try {
    return await use(model);
  } finally {
    await model.dispose();
  }
}

/** A model that was trained elsewhere may have had another split. */
export function refuseSeenSpeakers(name: string, model: Model, corpus: Corpus): void {
  const speakers = corpus.rowsIn('test').flatMap((row) => corpus.entries[row].speaker ?? []);
  const seen = new Set([...model.seenSpeakers(speakers, 'train'), ...model.seenSpeakers(speakers, 'dev')]);
  if (seen.size === 0) return;
  throw new InputError(
    `models.${name} was trained or calibrated on ${seen.size} of the test speakers, which would inflate its figures. ` +
      'Give --data the split corpus that it was trained on, or name its recipe instead.',
  );
}

async function readContender(source: string, plugins: string[], job: Job): Promise<Contender> {
  const stored = await readModel(source, job.task);
  const key = contentKey([stored, await stampsIn(plugins)]);
  return { stored, key, plugins, runFolder: isRunFolder(source) ? source : undefined };
}

/** The stamps of the files that settings name, such as word vectors, a backbone or another corpus. */
async function stampsIn(settings: unknown): Promise<string[]> {
  if (typeof settings === 'string')
    return /[./]/.test(settings) && existsSync(settings) ? [await stampOf(settings)] : [];
  if (typeof settings !== 'object' || settings === null) return [];
  return (await Promise.all(Object.values(settings).map(stampsIn))).flat();
}
