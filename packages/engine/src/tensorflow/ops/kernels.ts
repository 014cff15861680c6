// Kernels that we add to tfjs-node-gpu's, or replace.
import type { Tensor, TensorInfo } from '@tensorflow/tfjs-core';
import type { Tfjs } from '../engine.js';
import { ATTRIBUTE, type Attribute, DTYPE, type NativeTensor } from '../native/attributes.js';
import type { Binding } from '../native/binding.js';

/** A whole number is an int attribute. Types that follow from the inputs need not be given. */
type AttributeValue =
  boolean | number | string | { float: number } | { type: keyof typeof DTYPE } | { shape: number[] };

/** TensorFlow's ops by their own names. Tensors made here are freed, except those that the kernel returns. */
export interface NativeOps {
  op: (name: string, inputs: NativeTensor[], attributes?: Record<string, AttributeValue>) => NativeTensor;
  multiple: (
    name: string,
    outputs: number,
    inputs: NativeTensor[],
    attributes?: Record<string, AttributeValue>,
  ) => NativeTensor[];
  cast: (tensor: NativeTensor, type: keyof typeof DTYPE) => NativeTensor;
  /** An int32 scalar or vector. */
  ints: (values: number | number[]) => NativeTensor;
  float: (value: number) => NativeTensor;
}

type NativeBuilder = (ops: NativeOps, inputs: NativeTensor[]) => NativeTensor[];

/** The outputs must be new float32, int32 or bool tensors. There is no gradient: pair it with `tf.customGrad`. */
export type NativeRunner = (inputs: Tensor[], build: NativeBuilder) => Tensor[];

/** Two private methods of NodeJSKernelBackend, whose version is pinned. */
interface BackendInternals {
  getInputTensorIds(tensors: TensorInfo[]): number[];
  createOutputTensor(tensor: NativeTensor): Tensor;
}

function toAttribute([name, value]: [string, AttributeValue]): Attribute {
  if (typeof value === 'string') return { name, type: ATTRIBUTE.string, value };
  if (typeof value === 'number') return { name, type: ATTRIBUTE.int, value };
  if (typeof value === 'boolean') return { name, type: ATTRIBUTE.bool, value };
  if ('float' in value) return { name, type: ATTRIBUTE.float, value: value.float };
  if ('shape' in value) return { name, type: ATTRIBUTE.shape, value: value.shape };
  return { name, type: ATTRIBUTE.type, value: DTYPE[value.type] };
}

export function nativeOps(binding: Binding, made: Set<number>): NativeOps {
  const constant = (shape: number[], dtype: number, values: ArrayBufferView): NativeTensor => {
    const id = binding.createTensor(shape, dtype, values);
    made.add(id);
    return { id, shape, dtype };
  };
  const multiple: NativeOps['multiple'] = (name, count, inputs, attributes = {}) => {
    const ids = inputs.map(({ id }) => id);
    const outputs = binding.executeOp(name, Object.entries(attributes).map(toAttribute), ids, count);
    for (const { id } of outputs) made.add(id);
    return outputs;
  };
  const op: NativeOps['op'] = (name, inputs, attributes) => multiple(name, 1, inputs, attributes)[0];
  return {
    op,
    multiple,
    cast: (tensor, type) =>
      tensor.dtype === DTYPE[type] ? tensor : op('Cast', [tensor], { DstT: { type } }),
    ints: (values) =>
      constant(Array.isArray(values) ? [values.length] : [], DTYPE.int32, Int32Array.from([values].flat())),
    float: (value) => constant([], DTYPE.float32, Float32Array.of(value)),
  };
}

export function registerKernels(tf: Tfjs, binding: Binding): NativeRunner {
  const run = (inputs: TensorInfo[], build: NativeBuilder): Tensor[] => {
    const backend = tf.backend() as unknown as BackendInternals;
    const ids = backend.getInputTensorIds(inputs);
    const made = new Set<number>();
    try {
      const natives = inputs.map(({ shape, dtype }, index) => ({
        id: ids[index],
        shape,
        dtype: DTYPE[dtype],
      }));
      const outputs = build(nativeOps(binding, made), natives);
      for (const { id } of outputs) made.delete(id);
      return outputs.map((output) => backend.createOutputTensor(output));
    } finally {
      for (const id of made) binding.deleteTensor(id);
    }
  };
  const register = (
    kernelName: string,
    kernel: (inputs: Record<string, TensorInfo>, attributes: never) => Tensor | Tensor[],
  ): void => {
    if (tf.getKernel(kernelName, 'tensorflow')) tf.unregisterKernel(kernelName, 'tensorflow');
    tf.registerKernel({
      kernelName,
      backendName: 'tensorflow',
      kernelFunc: ({ inputs, attrs }) => kernel(inputs as Record<string, TensorInfo>, attrs as never),
    });
  };

  register('Native', (inputs, { build }: { build: NativeBuilder }) => run(Object.values(inputs), build));
  // The original reads the indices to check them, which a trace cannot do. TensorFlow checks them anyway.
  register('GatherV2', ({ x, indices }, { axis, batchDims }: { axis: number; batchDims: number }) => {
    return run([x, indices], ({ op, ints }, inputs) => [
      op('GatherV2', [...inputs, ints(axis)], { batch_dims: batchDims }),
    ])[0];
  });
  // The original does not broadcast its condition.
  register(
    'Select',
    ({ condition, t, e }) => run([condition, t, e], ({ op }, inputs) => [op('SelectV2', inputs)])[0],
  );

  return (inputs, build) => tf.engine().runKernel('Native', { ...(inputs as object) }, { build } as never);
}
