export { type Check, type Diagnosis, diagnose } from './diagnose.js';
export * from './onnx/index.js';
export { DEVICES, type Device, type TensorData, type Weights } from './tensor-data.js';
export * from './tensorflow/index.js';
