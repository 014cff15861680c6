export * from './benchmark/index.js';
export * from './sweep/index.js';
