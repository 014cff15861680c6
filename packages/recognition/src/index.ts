export * from './gallery/index.js';
export * from './identify/index.js';
export * from './link/index.js';
export { type Service, type ServiceOptions, startService } from './service/service.js';
export * from './verify/index.js';
