// What the author of a plugin needs, apart from the encoder's toolkit in `@parlance/models/plugin`. Types only.
import type { Reader } from '@parlance/data';
import type { Weights } from '@parlance/engine';
import type { NetworkContext } from '@parlance/models/internal';
import type { NetworkEncoder } from '@parlance/models/plugin';
import type { z } from 'zod';
import type { LossPlugin } from './neural/losses/loss.js';
import type { Architecture } from './neural/network.js';
import type { SamplerPlugin } from './neural/samplers.js';
import type { ScorerPlugin } from './scorers/definition.js';

export type { NetworkContext };
export type { Loss, LossContext, LossPass, LossPlugin } from './neural/losses/loss.js';
export type { Architecture, ForwardPass } from './neural/network.js';
export type { SamplerPlugin } from './neural/samplers.js';
export type { ScorerContext, ScorerPlugin } from './scorers/definition.js';

type Settings = Record<string, unknown>;

/** An encoder written for `ops.tf`. It runs on TensorFlow only, a text at a time. `defineEncoder` has neither limit. */
export interface EncoderPlugin {
  settings?: undefined;
  /** The first weights, and any text files (such as a vocabulary) that the model folder should keep. */
  initialise(
    settings: Settings,
    context: NetworkContext,
  ): Promise<{ weights: Weights; files?: Record<string, string> }>;
  /** Called for training, and again whenever the model is loaded. */
  architecture(settings: Settings, files: Record<string, string>): Architecture;
}

/** A plugin file's default export: its parts, each by name. */
export interface Plugin {
  encoders?: Record<string, EncoderPlugin | NetworkEncoder<z.ZodType, unknown>>;
  losses?: Record<string, LossPlugin>;
  samplers?: Record<string, SamplerPlugin>;
  scorers?: Record<string, ScorerPlugin>;
  readers?: Record<string, Reader>;
}
