// The recipe's `losses`: which are used, and with what weights.
import { InputError } from '@parlance/core';
import { z } from 'zod';
import { type Plugin, findInPlugins, pluginReferenceShape } from '../plugins.js';
import { bayesLoss } from './bayes.js';
import { contrastiveLoss, crossEntropyLoss } from './distance.js';
import type { Loss, LossContext } from './loss.js';
import { supervisedContrastiveLoss } from './supcon.js';
import { topicAdversaryLoss } from './topic-adversary.js';

const weight = z.number().min(0).default(1);

export const lossesSchema = z
  .strictObject({
    contrastive: z
      .strictObject({ weight, sameMargin: z.number().default(1), differentMargin: z.number().default(3) })
      .optional(),
    bce: z.strictObject({ weight }).optional(),
    bayes: z
      .strictObject({
        weight,
        size: z.int().min(1).max(1024).default(40),
        dropout: z.number().min(0).lt(1).default(0.2),
        /** False stops this loss's gradient at the vector. */
        trainsEncoder: z.boolean().default(true),
      })
      .optional(),
    supcon: z.strictObject({ weight, temperature: z.number().positive().default(0.01) }).optional(),
    topicAdversary: z.strictObject({ weight }).optional(),
    plugins: z.array(z.strictObject({ ...pluginReferenceShape, weight })).default([]),
    /** The pairs that a pair loss reads. By default those that the pairs sampler drew, and all for other samplers. */
    pairs: z.enum(['drawn', 'all']).optional(),
    balanceTopics: z.boolean().default(true),
  })
  .prefault({ contrastive: {}, bce: {}, bayes: {} });

export type LossSettings = Required<Pick<z.output<typeof lossesSchema>, 'pairs'>> &
  z.output<typeof lossesSchema>;

export function lossSettingsFor(given: z.output<typeof lossesSchema>, samplerKind: string): LossSettings {
  if (samplerKind === 'speakers' && given.pairs === 'drawn') {
    throw new InputError('losses.pairs: the speakers sampler draws no pair of two speakers. Use all.');
  }
  return { ...given, pairs: given.pairs ?? (samplerKind === 'pairs' ? 'drawn' : 'all') };
}

export interface WeightedLoss extends Loss {
  name: string;
  weight: number;
}

export function createLosses(
  settings: LossSettings,
  context: LossContext,
  plugins: Plugin[] = [],
): WeightedLoss[] {
  const losses: WeightedLoss[] = [];
  const add = <Own extends { weight: number }>(
    name: string,
    own: Own | undefined,
    create: (own: Own) => Loss,
  ): void => {
    if (!own?.weight) return;
    if (losses.some((loss) => loss.name === name)) throw new InputError(`losses: "${name}" is named twice.`);
    losses.push({ ...create(own), name, weight: own.weight });
  };
  add('contrastive', settings.contrastive, contrastiveLoss);
  add('bce', settings.bce, crossEntropyLoss);
  add('bayes', settings.bayes, (own) => bayesLoss(own, context));
  add('supcon', settings.supcon, supervisedContrastiveLoss);
  add('topicAdversary', settings.topicAdversary, () => topicAdversaryLoss(context));
  for (const reference of settings.plugins) {
    add(reference.name, reference, (own) =>
      findInPlugins(plugins, 'losses', own.name)(own.settings, context),
    );
  }
  if (losses.length === 0) throw new InputError('losses: give at least one loss a weight above 0.');
  return losses;
}

/** Where other pairs are compared too, a shared mask would mark the drawn ones and so give their labels away. */
export function sharesPairMasks({ pairs, supcon, plugins }: LossSettings): boolean {
  return pairs === 'drawn' && !supcon?.weight && plugins.length === 0;
}
