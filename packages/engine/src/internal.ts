// For Parlance's other packages. It is no promise to users.
export type { InLanes } from './network/lanes.js';
export { type WorkerAddress, type WorkerGroup, joinWorkerGroup } from './tensorflow/collectives.js';
export type { MaskKey } from './tensorflow/ops/dropout-mask.js';
