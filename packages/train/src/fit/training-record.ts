// What a model remembers of its training.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { TaskOptions } from '@parlance/core';
import type { Corpus, Split } from '@parlance/data';
import { lastingSpeaker } from '@parlance/data/internal';
import type { StoredModel, TrainingRecord } from '@parlance/models';
import { hashSpeaker, seenSpeakers, speakerRecords } from '@parlance/models/internal';
import { mapPaths } from '../recipes/paths.js';
import type { Recipe } from '../recipes/schema.js';
import type { FitContext } from '../data/context.js';
import { normalised } from '../data/corpus-views.js';
import { textStatistics } from '../calibration/text-statistics.js';

/** What a model owes to others. */
export interface Lineage {
  parents?: readonly StoredModel[];
  /** Speakers of other corpora whose texts it was fitted on. */
  speakers?: readonly string[];
}

export async function recordTraining(
  recipe: Pick<Recipe, 'name' | 'normalisation'>,
  context: TaskOptions & Pick<FitContext, 'corpus' | 'corpusHash' | 'seed'>,
  metrics: Record<string, number>,
  { parents = [], speakers = [] }: Lineage,
): Promise<TrainingRecord> {
  const { corpus, corpusHash, seed } = context;
  const rows = corpus.rowsIn('train');
  const salt = saltFor(corpusHash, seed);
  return {
    // A model travels, so it names no folder of this machine.
    recipe: mapPaths({ ...recipe, notes: undefined }, basename),
    seed,
    corpusHash,
    documents: rows.length,
    speakers: {
      salt,
      train: hashSpeakers(salt, [...speakersIn(corpus, 'train'), ...speakers]),
      dev: hashSpeakers(salt, speakersIn(corpus, 'dev')),
    },
    ...(parents.length > 0 && { ancestors: ancestorsOf(parents) }),
    text: await textStatistics(normalised(corpus, recipe.normalisation), rows, context),
    metrics: Object.fromEntries(Object.entries(metrics).filter(([, value]) => Number.isFinite(value))),
  };
}

/** Credit and terms pass from a model to those that are built on it. */
export function joinNotes(own: string | undefined, parents: readonly StoredModel[]): string | undefined {
  const inherited = parents.flatMap(({ name, notes }) =>
    notes ? [`## Built on \`${name.replace(/[`\s]+/g, ' ')}\`\n\n${notes.replace(/^#/gm, '##')}`] : [],
  );
  return [own ?? [], ...new Set(inherited)].flat().join('\n\n') || undefined;
}

export function saltFor(corpusHash: string, seed: number): string {
  return createHash('sha256').update(`${corpusHash} ${seed}`).digest('hex').slice(0, 32);
}

/** The speakers of these models and of all that they came from, each list once. */
export function ancestorsOf(parents: readonly StoredModel[]): TrainingRecord['speakers'][] {
  return [
    ...new Map(parents.flatMap(speakerRecords).map((record) => [JSON.stringify(record), record])).values(),
  ];
}

/** Sorted, so that their order tells nothing. */
export function hashSpeakers(
  salt: string,
  speakers: readonly string[],
  known: readonly string[] = [],
): string[] {
  return [...new Set([...known, ...speakers.map((speaker) => hashSpeaker(salt, speaker))])].sort();
}

function speakersIn(corpus: Corpus, split: Split): string[] {
  return [...new Set(corpus.rowsIn(split).flatMap((row) => lastingSpeaker(corpus.entries[row]) ?? []))];
}

export function warnOfSeenDev(model: StoredModel, { corpus, onWarning }: FitContext): void {
  const seen = seenSpeakers(model, speakersIn(corpus, 'dev'), 'train').length;
  if (seen > 0) {
    onWarning?.(
      `${model.name} was trained on ${seen} of the dev speakers, so the dev figures and likelihood ratios are too confident.`,
    );
  }
}
