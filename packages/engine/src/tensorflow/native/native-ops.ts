// Calls TensorFlow's ops by name, with their attributes as plain values.
import { ATTRIBUTE, type Attribute, DTYPE, type NativeTensor } from './attributes.js';
import type { Binding } from './binding.js';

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
