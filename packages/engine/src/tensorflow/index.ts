export type {
  /** A tensor of TensorFlow.js. */
  Tensor,
} from '@tensorflow/tfjs-core';
export {
  type CompileOptions,
  type Compiled,
  EXECUTION_MODES,
  type ExecutionMode,
  type Tensors,
  compile,
} from './compile.js';
export { type Engine, type EngineOptions, type Tfjs, loadEngine } from './engine.js';
export { PRECISIONS, type Precision, fastestPrecision, requireGpu } from './hardware.js';
export { TENSORFLOW_VERSION, installTensorFlow, tensorFlowLibraryPath } from './install.js';
export { type Card, type GpuStatus, gpuStatus } from './native/cuda.js';
export { type Ops, createOps } from './ops/index.js';
export { type Arrays, toTensors, toWeights } from './transfer.js';
