// The recipe's `sampler`.
import {
  type Corpus,
  type Sampler,
  pairSampler,
  pairSamplerSchema,
  speakerSampler,
  speakerSamplerSchema,
} from '@parlance/data';
import { PLUGIN, withPluginLines } from '@parlance/models/internal';
import { z } from 'zod';
import { type Plugins, pluginPart, pluginPartSchema, schemasOf, withSettings } from '../parts.js';

/** Makes a sampler over the training `rows`. */
export interface SamplerPlugin<Settings = Record<string, unknown>> {
  (corpus: Corpus, rows: number[], settings: Settings, seed: number): Sampler;
  /** Checks the settings, and fills in their defaults. */
  settings?: z.ZodType;
}

/** `drawsNegatives`: samples 2k and 2k + 1 may be of two speakers, so a loss can learn from those pairs alone. */
const SAMPLERS = {
  pairs: withSettings(pairSamplerSchema, pairSampler, { drawsNegatives: true }),
  speakers: withSettings(speakerSamplerSchema, speakerSampler, { drawsNegatives: false }),
};

/** Undefined for a plugin's sampler, which may do either. */
export function drawsNegatives(kind: string): boolean | undefined {
  return Object.entries(SAMPLERS).find(([name]) => name === kind)?.[1].drawsNegatives;
}

export const samplerSchema = z
  .discriminatedUnion('kind', [...schemasOf(SAMPLERS), pluginPartSchema])
  .prefault({ kind: 'pairs' });

export function createSampler(
  sampler: z.output<typeof samplerSchema>,
  { corpus, rows, seed }: { corpus: Corpus; rows: number[]; seed: number },
  plugins: Plugins,
): Sampler {
  if (sampler.kind !== PLUGIN) {
    return (SAMPLERS[sampler.kind] as SamplerPlugin<typeof sampler>)(corpus, rows, sampler, seed);
  }
  const { part, plugin, settings } = pluginPart<SamplerPlugin>(plugins, 'samplers', sampler);
  return withPluginLines(plugin, part)(corpus, rows, settings, seed);
}
