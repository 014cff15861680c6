export { ONNX_TYPES, OnnxGraph, type OnnxPort } from './graph.js';
export { type OnnxRuntimeStatus, installOnnxRuntime, onnxRuntimeStatus } from './install.js';
export { type OnnxInputs, type OnnxSession, type OnnxSessionOptions, openOnnxSession } from './session.js';
