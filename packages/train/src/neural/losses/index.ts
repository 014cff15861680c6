// The recipe's `losses`: which are used, and with what weights.
import { InputError } from '@parlance/core';
import { pluginReferenceShape, withPluginLines } from '@parlance/models/internal';
import { z } from 'zod';
import { type Plugins, pluginPart, withSettings } from '../../parts.js';
import { drawsNegatives } from '../samplers.js';
import { bayesLoss } from './bayes.js';
import { contrastiveLoss, crossEntropyLoss } from './distance.js';
import type { Loss, LossContext, LossPlugin } from './loss.js';
import { supervisedContrastiveLoss } from './supcon.js';
import { topicAdversaryLoss } from './topic-adversary.js';

const weight = z.number().min(0).default(1);

/** By their keys in a recipe. One that `comparesAllPairs` reads the whole batch, whatever `pairWeights` says. */
const LOSSES = {
  contrastive: withSettings(
    z.strictObject({ weight, sameMargin: z.number().default(1), differentMargin: z.number().default(3) }),
    contrastiveLoss,
  ),
  bce: withSettings(z.strictObject({ weight }), crossEntropyLoss),
  bayes: withSettings(
    z.strictObject({
      weight,
      size: z.int().min(1).max(1024).default(40),
      dropout: z.number().min(0).lt(1).default(0.2),
      /** False stops this loss's gradient at the vector. */
      trainsEncoder: z.boolean().default(true),
    }),
    bayesLoss,
  ),
  supcon: withSettings(
    z.strictObject({ weight, temperature: z.number().positive().default(0.01) }),
    supervisedContrastiveLoss,
    { comparesAllPairs: true },
  ),
  topicAdversary: withSettings(z.strictObject({ weight }), topicAdversaryLoss),
};
type LossName = keyof typeof LOSSES;
const NAMES = Object.keys(LOSSES) as LossName[];

export const lossesSchema = z
  .strictObject({
    ...(Object.fromEntries(NAMES.map((name) => [name, LOSSES[name].settings.optional()])) as {
      [Name in LossName]: z.ZodOptional<(typeof LOSSES)[Name]['settings']>;
    }),
    plugins: z.array(z.strictObject({ ...pluginReferenceShape, weight })).default([]),
    /** The pairs that a pair loss reads. By default those that the pairs sampler drew, and all for other samplers. */
    pairs: z.enum(['drawn', 'all']).optional(),
    balanceTopics: z.boolean().default(true),
  })
  .prefault({ contrastive: {}, bce: {}, bayes: {} });

export type LossSettings = Required<Pick<z.output<typeof lossesSchema>, 'pairs'>> &
  z.output<typeof lossesSchema>;

export function lossSettingsFor(given: z.output<typeof lossesSchema>, samplerKind: string): LossSettings {
  const hasNegatives = drawsNegatives(samplerKind);
  if (hasNegatives === false && given.pairs === 'drawn') {
    throw new InputError(`losses.pairs: the ${samplerKind} sampler draws no pair of two speakers. Use all.`);
  }
  return { ...given, pairs: given.pairs ?? (hasNegatives ? 'drawn' : 'all') };
}

export interface WeightedLoss extends Loss {
  name: string;
  weight: number;
}

export function createLosses(
  settings: LossSettings,
  context: LossContext,
  plugins: Plugins = [],
): WeightedLoss[] {
  const builtIn = NAMES.flatMap((name) => {
    const own = settings[name];
    return own?.weight
      ? { ...(LOSSES[name] as LossPlugin<typeof own>)(own, context), name, weight: own.weight }
      : [];
  });
  const added = settings.plugins
    .filter(({ weight }) => weight > 0)
    .map((reference): WeightedLoss => {
      const { part, plugin, settings } = pluginPart<LossPlugin>(plugins, 'losses', reference);
      const loss = withPluginLines(plugin, part)(settings, context);
      const value = withPluginLines(plugin, loss.value.bind(loss));
      return { ...loss, value, name: reference.name, weight: reference.weight };
    });
  const losses = [...builtIn, ...added];
  const repeated = losses.find(({ name }, index) => losses.findIndex((loss) => loss.name === name) < index);
  if (repeated) throw new InputError(`losses: "${repeated.name}" is named twice.`);
  if (losses.length === 0) throw new InputError('losses: give at least one loss a weight above 0.');
  return losses;
}

/** Where other pairs are compared too, a shared mask would mark the drawn ones and so give their labels away. */
export function sharesPairMasks(settings: LossSettings): boolean {
  const comparesAll = NAMES.some((name) => settings[name]?.weight && 'comparesAllPairs' in LOSSES[name]);
  return settings.pairs === 'drawn' && !comparesAll && settings.plugins.length === 0;
}
