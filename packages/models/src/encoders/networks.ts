// The networks that a recipe can train, each under its `kind`. A line here is all that recipes, training, loading and
// export need.
export { adhominem } from './adhominem/encoder.js';
export { luar } from './transformer/encoder.js';
