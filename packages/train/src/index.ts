export * from './neural/index.js';
