// Making a model: load a recipe, then train it into a run folder or fit it in memory.
// A plugin's author imports `@parlance/train/plugin` and `@parlance/models/plugin`.
export { type AdaptOptions, type Adaptation, adapt } from './adapt/adapt.js';
export { type CalibrateOptions, calibrateModel } from './fit/calibrate-model.js';
export type { FitOptions } from './data/context.js';
export { fitModel } from './fit/fit-model.js';
export { type MlpOptions, fitMlpScorer } from './scorers/mlp.js';
export { type RecipeOptions, builtInRecipes, loadRecipe } from './recipes/load.js';
export { type Recipe, isNeuralRecipe, recipeJsonSchema, recipeSchema } from './recipes/schema.js';
export { type TrainOptions, type TrainResult, train } from './train.js';

export * from './deprecated.js';
