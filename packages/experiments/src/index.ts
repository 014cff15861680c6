export * from './benchmark/index.js';
export * from './evaluate/index.js';
export * from './sweep/index.js';
export * from './verify/index.js';
