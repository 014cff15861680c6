// Records ops as a TensorFlow graph, with shapes inferred and nothing computed, and registers it as a function.
import { range } from '@parlance/core';
import { ATTRIBUTE, type Attribute, DTYPE, type NativeTensor, setAttribute } from './attributes.js';
import type { Binding } from './binding.js';
import type { CApi, GraphOutput, Pointer } from './c-api.js';

/** Ops whose first input is a list, with the number of single inputs that follow it. */
const INPUTS_AFTER_LIST: Record<string, number | undefined> = { AddN: 0, ConcatV2: 1, Einsum: 0, Pack: 0 };

/** A uniform constant larger than this is stored as one value and a shape. */
const LARGE_CONSTANT_BYTES = 1024;

export interface GraphNode {
  op: string;
  /** The value of one of the node's type attributes, such as `T`. */
  typeOf: (attribute: string) => number;
}

export class Graph {
  /** Lets XLA compile each stretch of ops that it supports. Set it before adding any. */
  allowsXla = false;
  readonly nodes: GraphNode[] = [];
  readonly #api: CApi;
  readonly #graph: Pointer;
  readonly #outputs = new Map<number, GraphOutput>();

  constructor(private readonly binding: Binding) {
    this.#api = binding.api;
    this.#graph = this.#api.TF_NewGraph();
  }

  add(op: string, attributes: Attribute[], inputIds: number[], outputCount: number): NativeTensor[] {
    const api = this.#api;
    const inputs = inputIds.map((id) => this.#outputOf(id));
    const oper = this.#node(op, (description) => {
      const after = INPUTS_AFTER_LIST[op];
      const listed = after === undefined ? 0 : inputs.length - after;
      if (listed > 0) api.TF_AddInputList(description, inputs.slice(0, listed), listed);
      for (const input of inputs.slice(listed)) api.TF_AddInput(description, input);
      for (const attribute of attributes) setAttribute(api, 'TF_', description, attribute);
    });
    return range(outputCount).map((index) => {
      const output = { oper, index };
      const id = this.binding.newId();
      this.#outputs.set(id, output);
      return { id, shape: this.#shapeOf(op, output), dtype: api.TF_OperationOutputType(output) };
    });
  }

  /** Makes the graph callable as an op called `name`. The inputs must be placeholders. */
  register(name: string, inputIds: number[], outputIds: number[]): void {
    const api = this.#api;
    const [inputs, outputs] = [inputIds, outputIds].map((ids) => ids.map((id) => this.#outputOf(id)));
    const allNodes = [-1, null];
    const ends = [inputs.length, inputs, outputs.length, outputs];
    const compiled = api.TF_GraphToFunction(this.#graph, name, 0, ...allNodes, ...ends, null, null, null);
    try {
      api.TFE_ContextAddFunction(this.binding.context, compiled);
    } finally {
      api.TF_DeleteFunction(compiled);
    }
  }

  dispose(): void {
    this.#api.TF_DeleteGraph(this.#graph);
  }

  /** A tensor from outside the graph becomes a constant in it. */
  #outputOf(id: number): GraphOutput {
    const output = this.#outputs.get(id) ?? this.#constant(id);
    this.#outputs.set(id, output);
    return output;
  }

  #constant(id: number): GraphOutput {
    const { binding } = this;
    const { shape, dtype } = binding.describe(id);
    return binding.withHostTensor(id, (tensor, bytes) => {
      const isLarge = dtype === DTYPE.float32 && bytes.length > LARGE_CONSTANT_BYTES;
      if (isLarge && Buffer.compare(bytes.subarray(4), bytes.subarray(0, -4)) === 0) {
        const parts = [
          binding.createTensor([shape.length], DTYPE.int32, Int32Array.from(shape)),
          binding.createTensor([], dtype, bytes.subarray(0, 4)),
        ];
        const [filled] = this.add('Fill', [], parts, 1);
        for (const part of parts) binding.deleteTensor(part);
        return this.#outputOf(filled.id);
      }
      const oper = this.#node('Const', (description) => {
        setAttribute(this.#api, 'TF_', description, { name: 'dtype', type: ATTRIBUTE.type, value: dtype });
        this.#api.TF_SetAttrTensor(description, 'value', tensor);
      });
      return { oper, index: 0 };
    });
  }

  #node(op: string, describe: (description: Pointer) => void): Pointer {
    const api = this.#api;
    const description = api.TF_NewOperation(this.#graph, op, `${op}_${this.nodes.length}`);
    describe(description);
    if (this.allowsXla) api.TF_SetAttrBool(description, '_XlaCompile', 1);
    const oper = api.TF_FinishOperation(description);
    const typeOf = (attribute: string): number => {
      const value = new Int32Array(1);
      api.TF_OperationGetAttrType(oper, attribute, value);
      return value[0];
    };
    this.nodes.push({ op, typeOf });
    return oper;
  }

  #shapeOf(op: string, output: GraphOutput): number[] {
    const rank = this.#api.TF_GraphGetTensorNumDims(this.#graph, output);
    const sizes = new BigInt64Array(Math.max(rank, 0));
    if (rank > 0) this.#api.TF_GraphGetTensorShape(this.#graph, output, sizes, rank);
    if (rank < 0 || sizes.includes(-1n)) {
      throw new Error(`${op} cannot be compiled: the shape of its result depends on values.`);
    }
    return Array.from(sizes, Number);
  }
}
