// The kinds of encoder that a recipe can name, gathered from the registries.
import { NETWORKS, PLUGIN } from '@parlance/models/internal';
import { z } from 'zod';
import { type EncoderFitter, FITTED_ENCODERS } from '../encoders/registry.js';
import { type NeuralRecipe, networkSchemas } from '../neural/schema.js';
import { schemasOf } from '../parts.js';

export const encoderSchema = z.discriminatedUnion('kind', [...schemasOf(FITTED_ENCODERS), ...networkSchemas]);
export type EncoderSettings = z.output<typeof encoderSchema>;

const DEFINITIONS: Record<string, Omit<EncoderFitter<unknown>, 'fit'>> = { ...FITTED_ENCODERS, ...NETWORKS };

/** The settings that name files, in any kind of encoder: a recipe that extends another need not say its kind. */
export const ENCODER_PATHS = new Set(Object.values(DEFINITIONS).flatMap(({ paths = [] }) => paths));

export function defaultScorerOf({ kind }: EncoderSettings): string {
  return DEFINITIONS[kind]?.scorer ?? 'cosine';
}

export function isNeuralEncoder(encoder: EncoderSettings | undefined): encoder is NeuralRecipe['encoder'] {
  return encoder !== undefined && (encoder.kind === PLUGIN || Object.hasOwn(NETWORKS, encoder.kind));
}
