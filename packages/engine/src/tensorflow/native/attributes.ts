// Op attributes, in the form that tfjs-node-gpu's kernels use.
import type { CApi, Pointer } from './c-api.js';

/** TensorFlow's TF_DataType values. */
export const DTYPE = {
  float32: 1,
  float64: 2,
  int32: 3,
  uint8: 4,
  string: 7,
  complex64: 8,
  int64: 9,
  bool: 10,
  bfloat16: 14,
  resource: 20,
  uint32: 22,
  uint64: 23,
};

/** TensorFlow's TF_AttrType values. */
export const ATTRIBUTE = { string: 0, int: 1, float: 2, bool: 3, type: 4, shape: 5 };

export interface Attribute {
  name: string;
  type: number;
  value: string | number | boolean | number[];
}

/** A tensor as the binding knows it. */
export interface NativeTensor {
  id: number;
  shape: number[];
  dtype: number;
}

export function int64s(values: readonly number[]): BigInt64Array {
  return BigInt64Array.from(values, BigInt);
}

/** Eager ops and graph nodes have the same setters under different prefixes. */
export function setAttribute(
  api: CApi,
  prefix: 'TFE_Op' | 'TF_',
  target: Pointer,
  attribute: Attribute,
): void {
  const { name, type, value } = attribute;
  if (Array.isArray(value)) {
    const setter = type === ATTRIBUTE.shape ? 'SetAttrShape' : 'SetAttrIntList';
    api[`${prefix}${setter}`](target, name, int64s(value), value.length);
  } else if (typeof value === 'string') {
    api[`${prefix}SetAttrString`](target, name, value, Buffer.byteLength(value));
  } else {
    const setters = {
      [ATTRIBUTE.int]: 'Int',
      [ATTRIBUTE.float]: 'Float',
      [ATTRIBUTE.bool]: 'Bool',
      [ATTRIBUTE.type]: 'Type',
    } as const;
    api[`${prefix}SetAttr${setters[type]}`](target, name, Number(value));
  }
}
