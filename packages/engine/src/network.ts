// Networks that are written once, and run on TensorFlow or as ONNX.
export {
  type Computation,
  type Outputs,
  type Pass,
  type Port,
  type Values,
  outputOf,
} from './network/computation.js';
export type { Int8Plan } from './onnx/int8.js';
export type { NetworkDropout, NetworkOps, Size, Value } from './network/ops.js';
export { type Runtime, type Session, type SessionOptions, openSession } from './session.js';
export { toOnnx } from './onnx/to-onnx.js';
