export * from './benchmark/index.js';
export { type DemoOptions, type DemoResult, runDemo } from './demo/index.js';
export * from './deprecated.js';
export * from './evaluate/index.js';
export * from './sweep/index.js';
