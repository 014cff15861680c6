// What the other Parlance packages need of this one. It can change in any release.
export { type NeuralFit, type NeuralFitOptions, fitNeuralEncoder } from './neural/fit.js';
export { type NeuralRecipe, neuralRecipeShape } from './neural/schema.js';
export { parseOverrides, withValue } from './recipes/overrides.js';
export { builtInsDigest, continuedRecipe } from './resume.js';
