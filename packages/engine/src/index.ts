// The native runtimes. To write or run a network on either, import `@parlance/engine/network`.
export { DEVICES, type Device, type TensorData, type Weights } from './tensor-data.js';

// Installing them, and finding out what this machine has.
export { type Check, type Diagnosis, diagnose } from './diagnose.js';
export { type OnnxRuntimeStatus, installOnnxRuntime, onnxRuntimeStatus } from './onnx/install.js';
export { PRECISIONS, type Precision, fastestPrecision, requireGpu } from './tensorflow/hardware.js';
export { TENSORFLOW_VERSION, installTensorFlow, tensorFlowLibraryPath } from './tensorflow/install.js';
export { type Card, type GpuStatus, gpuStatus } from './tensorflow/native/cuda.js';

// TensorFlow, as a loss or an `ops.tf` encoder sees it.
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
} from './tensorflow/compile.js';
export { type Engine, type EngineOptions, type Tfjs, loadEngine } from './tensorflow/engine.js';
export { type Ops, createOps } from './tensorflow/ops/index.js';
export { type Arrays, toTensors, toWeights } from './tensorflow/transfer.js';

// Running an exported model.
export type { OnnxPort } from './onnx/graph.js';
export {
  type OnnxInputs,
  type OnnxSession,
  type OnnxSessionOptions,
  openOnnxSession,
} from './onnx/session.js';

export {
  /** @deprecated Write the network in the ops, and pass it to `toOnnx` of `@parlance/engine/network`. */
  ONNX_TYPES,
  /** @deprecated Write the network in the ops, and pass it to `toOnnx` of `@parlance/engine/network`. */
  OnnxGraph,
} from './onnx/graph.js';
