// Records ops as a TensorFlow graph, with shapes inferred and nothing computed, and registers it as a function.
import { createHash } from 'node:crypto';
import { range } from '@parlance/core';
import { ATTRIBUTE, type Attribute, DTYPE, type NativeTensor, setAttribute } from './attributes.js';
import type { Binding } from './binding.js';
import type { CApi, GraphOutput, Pointer } from './c-api.js';
import { sortedSegmentSum } from './sorted-segment-sum.js';

/** Ops whose first input is a list, with the number of single inputs that follow it. */
const INPUTS_AFTER_LIST: Record<string, number | undefined> = { AddN: 0, ConcatV2: 1, Einsum: 0, Pack: 0 };

/** XLA takes a graph whole unless it has one of these. Then it takes the stretches between them. */
const OPS_WITHOUT_XLA = ['BlockLSTMV2', 'BlockLSTMGradV2', 'CollectiveReduceV2'];

/**
 * To give the same bits on every run, XLA turns a GPU's scatter into a loop with one turn for each index. So it is
 * never given this op: either sorting replaces it, or it runs between stretches on TensorFlow's own kernel.
 */
const SCATTER = 'UnsortedSegmentSum';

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
  #isInStretches = false;
  /** Of everything that was added. XLA's cache on disk finds a program again only under the same name. */
  readonly #contents = createHash('sha256');
  readonly #places = new Map<Pointer, number>();
  readonly #api: CApi;
  readonly #graph: Pointer;
  readonly #outputs = new Map<number, GraphOutput>();

  constructor(private readonly binding: Binding) {
    this.#api = binding.api;
    this.#graph = this.#api.TF_NewGraph();
  }

  get isWholeXla(): boolean {
    return this.allowsXla && !this.#isInStretches;
  }

  add(op: string, attributes: Attribute[], inputIds: number[], outputCount: number): NativeTensor[] {
    const api = this.#api;
    if (op === SCATTER && this.isWholeXla) {
      const [values, segments] = inputIds.map((id) => this.#describe(op, id));
      const [count] = this.binding.tensorDataSync(inputIds[2]);
      return [sortedSegmentSum(this.binding, values, segments, count)];
    }
    this.#isInStretches ||= OPS_WITHOUT_XLA.includes(op);
    const inputs = inputIds.map((id) => this.#outputOf(id));
    this.#contents.update(JSON.stringify([op, attributes, this.#placesOf(inputs)]));
    const oper = this.#node(op, (description) => {
      const after = INPUTS_AFTER_LIST[op];
      const listed = after === undefined ? 0 : inputs.length - after;
      if (listed > 0) api.TF_AddInputList(description, inputs.slice(0, listed), listed);
      for (const input of inputs.slice(listed)) api.TF_AddInput(description, input);
      if (op === 'CollectiveReduceV2') api.TF_AddInputList(description, [], 0); // Its ordering tokens.
      for (const attribute of attributes) setAttribute(api, 'TF_', description, attribute);
    });
    return range(outputCount).map((index) => {
      const id = this.binding.newId();
      this.#outputs.set(id, { oper, index });
      return this.#describe(op, id);
    });
  }

  /** Makes the graph callable as an op, and returns that op's name. The inputs must be placeholders. */
  register(inputIds: number[], outputIds: number[]): string {
    const api = this.#api;
    const [inputs, outputs] = [inputIds, outputIds].map((ids) => ids.map((id) => this.#outputOf(id)));
    this.#contents.update(JSON.stringify([this.allowsXla, this.#placesOf(inputs), this.#placesOf(outputs)]));
    const name = `parlance_${this.#contents.digest('hex').slice(0, 32)}`;
    const allNodes = [-1, null];
    const ends = [inputs.length, inputs, outputs.length, outputs];
    const compiled = api.TF_GraphToFunction(this.#graph, name, 0, ...allNodes, ...ends, null, null, null);
    try {
      api.TFE_ContextAddFunction(this.binding.context, compiled);
      return name;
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
      this.#contents.update(JSON.stringify(['Const', dtype, shape])).update(bytes);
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
    if (this.allowsXla)
      api.TF_SetAttrBool(description, '_XlaCompile', Number(op !== SCATTER && !OPS_WITHOUT_XLA.includes(op)));
    const oper = api.TF_FinishOperation(description);
    const typeOf = (attribute: string): number => {
      const value = new Int32Array(1);
      api.TF_OperationGetAttrType(oper, attribute, value);
      return value[0];
    };
    this.#places.set(oper, this.nodes.length);
    this.nodes.push({ op, typeOf });
    return oper;
  }

  #placesOf(outputs: GraphOutput[]): unknown[] {
    return outputs.map(({ oper, index }) => [this.#places.get(oper), index]);
  }

  #describe(op: string, id: number): NativeTensor {
    const output = this.#outputOf(id);
    const rank = this.#api.TF_GraphGetTensorNumDims(this.#graph, output);
    const sizes = new BigInt64Array(Math.max(rank, 0));
    if (rank > 0) this.#api.TF_GraphGetTensorShape(this.#graph, output, sizes, rank);
    if (rank < 0 || sizes.includes(-1n)) {
      throw new Error(`${op} cannot be compiled: the shape of its result depends on values.`);
    }
    return { id, shape: Array.from(sizes, Number), dtype: this.#api.TF_OperationOutputType(output) };
  }
}
