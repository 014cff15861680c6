// Builds an ONNX model node by node. A value in the graph is known by its name.
import type { MessageInitShape } from '@bufbuild/protobuf';
import { InputError, PARLANCE_VERSION, range, sum } from '@parlance/core';
import type * as Onnx from 'onnx-buf';
import type { TensorData } from '../tensor-data.js';

/** Codes of `TensorProto.DataType`, as the `to` attribute of Cast takes them. */
export const ONNX_TYPES = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7 } as const;

/** A bare number is an integer attribute. */
export type OnnxAttributes = Record<string, number | number[] | string | { float: number }>;

/** An input or output of an ONNX model. */
export interface OnnxPort {
  name: string;
  type: 'float32' | 'int32';
  /** A name stands for a size that is chosen at run time. */
  shape: (number | string)[];
  description: string;
}

type Constant = TensorData<Float32Array | Uint8Array | Int8Array | Int32Array | BigInt64Array>;

const OPSET = 17;
const IR_VERSION = 8;
/** Protocol buffers end at 2 GiB; the rest of the graph needs a little. */
const MAX_WEIGHT_BYTES = 2 ** 31 - 2 ** 24;

/** Builds an ONNX model, node by node. */
export class OnnxGraph {
  readonly inputs: OnnxPort[] = [];
  readonly outputs: OnnxPort[] = [];
  readonly #constants = new Map<string, Constant>();
  readonly #nodes: { op: string; input: string[]; output: string[]; attributes: OnnxAttributes }[] = [];

  constructor(readonly name: string) {}

  input(port: OnnxPort): string {
    this.inputs.push(port);
    return port.name;
  }

  output(value: string, port: OnnxPort): void {
    this.outputs.push(port);
    this.#nodes.push({ op: 'Identity', input: [value], output: [port.name], attributes: {} });
  }

  constant(tensor: Constant): string {
    const name = `constant_${this.#constants.size}`;
    this.#constants.set(name, tensor);
    return name;
  }

  /** A float32 constant of rank 0. */
  scalar(value: number): string {
    return this.constant({ shape: [], values: Float32Array.of(value) });
  }

  /** An int64 constant of rank 1, as shapes and axes are given. */
  integers(...values: number[]): string {
    return this.constant({ shape: [values.length], values: BigInt64Array.from(values, BigInt) });
  }

  /** Adds an operator with one output. An empty name skips an optional input. */
  op(op: string, inputs: string[], attributes: OnnxAttributes = {}): string {
    return this.ops(1, op, inputs, attributes)[0];
  }

  /** Adds an operator with `count` outputs. ONNX Runtime's own operators are named like `com.microsoft.Gelu`. */
  ops(count: number, op: string, inputs: string[], attributes: OnnxAttributes = {}): string[] {
    const output = range(count).map((index) => `${splitDomain(op).opType}_${this.#nodes.length}_${index}`);
    this.#nodes.push({ op, input: inputs, output, attributes });
    return output;
  }

  /** The bytes of a .onnx file. */
  async serialise(metadata: Record<string, string> = {}): Promise<Uint8Array> {
    if (sum([...this.#constants.values()].map(({ values }) => values.byteLength)) > MAX_WEIGHT_BYTES) {
      throw new InputError('The model has more than 2 GB of weights, which one ONNX file cannot hold.');
    }
    const [onnx, { create, toBinary }] = await Promise.all([
      import('onnx-buf'),
      import('@bufbuild/protobuf'),
    ]);
    const domains = new Set(['', ...this.#nodes.map(({ op }) => splitDomain(op).domain)]);
    const model = create(onnx.ModelProtoSchema, {
      irVersion: BigInt(IR_VERSION),
      producerName: 'parlance',
      producerVersion: PARLANCE_VERSION,
      opsetImport: [...domains].map((domain) => ({ domain, version: BigInt(domain ? 1 : OPSET) })),
      metadataProps: Object.entries(metadata).map(([key, value]) => ({ key, value })),
      graph: {
        name: this.name,
        input: this.inputs.map(encodePort),
        output: this.outputs.map(encodePort),
        initializer: [...this.#constants].map(([name, tensor]) => encodeConstant(name, tensor)),
        node: this.#nodes.map(({ op, input, output, attributes }) => ({
          ...splitDomain(op),
          name: `make_${output[0]}`,
          input,
          output,
          attribute: Object.entries(attributes).map(([name, value]) => encodeAttribute(onnx, name, value)),
        })),
      },
    });
    return toBinary(onnx.ModelProtoSchema, model);
  }
}

function splitDomain(op: string): { domain: string; opType: string } {
  const dot = op.lastIndexOf('.');
  return { domain: op.slice(0, Math.max(dot, 0)), opType: op.slice(dot + 1) };
}

function encodePort({
  name,
  type,
  shape,
  description,
}: OnnxPort): MessageInitShape<typeof Onnx.ValueInfoProtoSchema> {
  const dim = shape.map((size) => ({
    value:
      typeof size === 'string'
        ? { case: 'dimParam' as const, value: size }
        : { case: 'dimValue' as const, value: BigInt(size) },
  }));
  return {
    name,
    docString: description,
    type: { value: { case: 'tensorType', value: { elemType: ONNX_TYPES[type], shape: { dim } } } },
  };
}

function encodeConstant(
  name: string,
  { shape, values }: Constant,
): MessageInitShape<typeof Onnx.TensorProtoSchema> {
  return {
    name,
    dims: shape.map(BigInt),
    dataType: ONNX_TYPES[typeOf(values)],
    rawData: new Uint8Array(values.buffer as ArrayBuffer, values.byteOffset, values.byteLength),
  };
}

function typeOf(values: Constant['values']): keyof typeof ONNX_TYPES {
  if (values instanceof Float32Array) return 'float32';
  if (values instanceof Uint8Array) return 'uint8';
  if (values instanceof Int8Array) return 'int8';
  return values instanceof Int32Array ? 'int32' : 'int64';
}

function encodeAttribute(
  { AttributeProto_AttributeType: types }: typeof Onnx,
  name: string,
  value: OnnxAttributes[string],
): MessageInitShape<typeof Onnx.AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: types.INT, i: BigInt(value) };
  if (typeof value === 'string') return { name, type: types.STRING, s: new TextEncoder().encode(value) };
  if (Array.isArray(value)) return { name, type: types.INTS, ints: value.map(BigInt) };
  return { name, type: types.FLOAT, f: value.float };
}
