export { type CalibrateOptions, calibrateModel } from './fit/calibrate-model.js';
export type { FitOptions } from './data/context.js';
export { fitModel } from './fit/fit-model.js';
export { type MlpOptions, fitMlpScorer } from './scorers/mlp.js';
export * from './neural/index.js';
export { type RecipeOptions, builtInRecipes, loadRecipe } from './recipes/load.js';
export { type Recipe, isNeuralRecipe, recipeJsonSchema, recipeSchema } from './recipes/schema.js';
export { type TrainOptions, type TrainResult, train } from './train.js';
export { parseOverrides, withValue } from './recipes/overrides.js';
