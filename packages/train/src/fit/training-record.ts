// What a model remembers of its training.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Corpus, Split } from '@parlance/data';
import { type StoredModel, type TrainingRecord, hashSpeaker, seenSpeakers } from '@parlance/models';
import { mapPaths } from '../recipes/paths.js';
import type { Recipe } from '../recipes/schema.js';
import type { FitContext } from '../data/context.js';
import { normalised } from '../data/corpus-views.js';
import { textStatistics } from '../calibration/text-statistics.js';

/** `parent` is the model whose encoder was reused: its speakers count as seen too. */
export async function recordTraining(
  recipe: Recipe,
  context: FitContext,
  metrics: Record<string, number>,
  parent: StoredModel | undefined,
): Promise<TrainingRecord> {
  const { corpus, corpusHash, seed } = context;
  const rows = corpus.rowsIn('train');
  const inherited = parent?.training?.speakers;
  const salt =
    inherited?.salt ?? createHash('sha256').update(`${corpusHash} ${seed}`).digest('hex').slice(0, 32);
  const hashesIn = (split: 'train' | 'dev'): string[] =>
    hashSpeakers(salt, speakersIn(corpus, split), inherited?.[split]);
  return {
    // A model travels, so it names no folder of this machine.
    recipe: mapPaths(recipe, basename),
    seed,
    corpusHash,
    documents: rows.length,
    speakers: { salt, train: hashesIn('train'), dev: hashesIn('dev') },
    text: await textStatistics(normalised(corpus, recipe.normalisation), rows, context),
    metrics: Object.fromEntries(Object.entries(metrics).filter(([, value]) => Number.isFinite(value))),
  };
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
  return [...new Set(corpus.rowsIn(split).flatMap((row) => corpus.entries[row].speaker ?? []))];
}

export function warnOfSeenDev(model: StoredModel, { corpus, onWarning }: FitContext): void {
  const seen = seenSpeakers(model, speakersIn(corpus, 'dev'), 'train').length;
  if (seen > 0) {
    onWarning?.(
      `${model.name} was trained on ${seen} of the dev speakers, so the dev figures and likelihood ratios are too confident.`,
    );
  }
}
