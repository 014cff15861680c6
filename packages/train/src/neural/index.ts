export { type NeuralFit, type NeuralFitOptions, fitNeuralEncoder } from './fit.js';
export type { Loss, LossContext, LossPass } from './losses/loss.js';
export {
  type Architecture,
  type Draw,
  type ForwardPass,
  type NetworkContext,
  roundUpToBucket,
} from './network.js';
export { pluginEncoderLoader } from './networks/plugin.js';
export type { EncoderPlugin, Plugin } from './plugins.js';
export { type NeuralRecipe, neuralEncoderSchemas, neuralRecipeShape } from './schema.js';
