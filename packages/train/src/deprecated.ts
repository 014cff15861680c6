// Names that the first release had at the package's root. They stay importable from there.
import type { EncoderLoader } from '@parlance/models';
import { NETWORKS, loadEncoder } from '@parlance/models/internal';
import { pluginPartSchema } from './parts.js';

export {
  /** @deprecated Moved to `@parlance/models/plugin`. */
  type Draw,
  /** @deprecated Moved to `@parlance/models/plugin`. */
  roundUpToBucket,
} from '@parlance/models/plugin';
export type {
  /** @deprecated Moved to `@parlance/train/plugin`. */
  Architecture,
  /** @deprecated Moved to `@parlance/train/plugin`. */
  EncoderPlugin,
  /** @deprecated Moved to `@parlance/train/plugin`. */
  ForwardPass,
  /** @deprecated Moved to `@parlance/train/plugin`. */
  Loss,
  /** @deprecated Moved to `@parlance/train/plugin`. */
  LossContext,
  /** @deprecated Moved to `@parlance/train/plugin`. */
  LossPass,
  /** @deprecated Moved to `@parlance/train/plugin`. */
  NetworkContext,
  /** @deprecated Moved to `@parlance/train/plugin`. */
  Plugin,
} from './plugin.js';
export {
  /** @deprecated Moved to `@parlance/train/internal`. */
  type NeuralFit,
  /** @deprecated Moved to `@parlance/train/internal`. */
  type NeuralFitOptions,
  /** @deprecated Moved to `@parlance/train/internal`. */
  type NeuralRecipe,
  /** @deprecated Moved to `@parlance/train/internal`. */
  fitNeuralEncoder,
  /** @deprecated Moved to `@parlance/train/internal`. */
  neuralRecipeShape,
  /** @deprecated Moved to `@parlance/train/internal`. */
  parseOverrides,
  /** @deprecated Moved to `@parlance/train/internal`. */
  withValue,
} from './internal.js';

/** @deprecated Use `recipeSchema`. */
export const neuralEncoderSchemas = [
  NETWORKS.adhominem.settings,
  NETWORKS.luar.settings,
  pluginPartSchema,
] as const;

/** @deprecated Name the files in the `plugins` option of `loadModel` or `train`. */
export function pluginEncoderLoader(files: readonly string[]): EncoderLoader {
  return (stored, options) =>
    loadEncoder({ ...stored, kind: 'plugin' }, { ...options, plugins: files, encoderLoaders: undefined });
}
