export * from './identify/index.js';
export * from './verify/index.js';
