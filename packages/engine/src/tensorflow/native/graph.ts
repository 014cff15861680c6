// Records ops as a TensorFlow graph, with shapes inferred and nothing computed, and registers it as a function.
import { createHash } from 'node:crypto';
import { range } from '@parlance/core';
import { ATTRIBUTE, type Attribute, DTYPE, type NativeTensor, setAttribute } from './attributes.js';
import type { Binding } from './binding.js';
import type { CApi, GraphOutput, Pointer } from './c-api.js';
import { type Chain, type LookUp, type Output, type Traced, findChains } from './fusion.js';
import { LANED_PREFIX } from './lanes.js';
import { sortedSegmentSum } from './sorted-segment-sum.js';

/** Ops whose first input is a list, with the number of single inputs that follow it. */
const INPUTS_AFTER_LIST: Record<string, number | undefined> = { AddN: 0, ConcatV2: 1, Einsum: 0, Pack: 0 };

const COLLECTIVE = 'CollectiveReduceV2';

/** XLA takes a graph whole unless it has one of these. Then it takes the stretches between them. */
const OPS_WITHOUT_XLA = ['BlockLSTMV2', 'BlockLSTMGradV2', COLLECTIVE];

/**
 * To give the same bits on every run, XLA turns a GPU's scatter into a loop with one turn for each index. So it is
 * never given this op: either sorting replaces it, or it runs between stretches on TensorFlow's own kernel.
 */
const SCATTER = 'UnsortedSegmentSum';

export const WHOLE_XLA: Attribute = { name: '_XlaMustCompile', type: ATTRIBUTE.bool, value: true };

/** A uniform constant larger than this is stored as one value and a shape. */
const LARGE_CONSTANT_BYTES = 1024;

export interface GraphNode {
  op: string;
  /** The value of one of the node's type attributes, such as `T`. */
  typeOf: (attribute: string) => number;
}

interface Node extends GraphNode, Traced<Node> {
  oper: Pointer;
  place: number;
}

type Value = Output<Node>;

const nativeOutput = ({ node, index }: Value): GraphOutput => ({ oper: node.oper, index });
const placesOf = (values: Value[]): unknown[] => values.map(({ node, index }) => [node.place, index]);

/**
 * Constants and dropout's hashes recur by the thousand, and TensorFlow keeps several kilobytes for each node. Other ops
 * may be repeated on purpose, so that their results need not be stored.
 */
const isShared = ({ op, inputs: [first] }: Traced<Node>): boolean =>
  op === 'Const' ||
  first?.dtype === DTYPE.uint32 ||
  (first?.dtype === DTYPE.int32 && ['Cast', 'Unpack'].includes(op));

export class Graph {
  /** Lets XLA compile each stretch of ops that it supports. Set it before adding any. */
  allowsXla = false;
  /** Nearly all its work lies in independent lanes of ops. */
  hasLanes = false;
  readonly nodes: Node[] = [];
  #isInStretches = false;
  readonly #api: CApi;
  readonly #graph: Pointer;
  readonly #values = new Map<number, Value>();
  /** The nodes that `isShared`, by what they compute. */
  readonly #shared = new Map<string, Node>();
  /** 0, 1, 2, … by their count. An LSTM's steps all check their indices against one. */
  readonly #rowNumbers = new Map<number, Value>();

  constructor(private readonly binding: Binding) {
    this.#api = binding.api;
    this.#graph = this.#api.TF_NewGraph();
  }

  get isWholeXla(): boolean {
    return this.allowsXla && !this.#isInStretches;
  }

  add(op: string, attributes: Attribute[], inputIds: number[], outputCount: number): NativeTensor[] {
    const inputs = inputIds.map((id) => this.#valueOf(id));
    if (op === SCATTER && this.isWholeXla) {
      const [values, segments] = inputs.map((input, place) => ({ ...input, id: inputIds[place] }));
      const [count] = this.binding.tensorDataSync(inputIds[2]);
      return [sortedSegmentSum(this.binding, values, segments, count)];
    }
    this.#isInStretches ||= OPS_WITHOUT_XLA.includes(op);
    const node = this.#operation(op, attributes, inputs);
    return range(outputCount).map((index) => {
      const value = this.#describe(node, index);
      const { shape, dtype } = value;
      // tfjs's gradients reshape and cast to what a tensor already is, which would cut chains of ops in two.
      const isNeedless =
        (op === 'Reshape' || op === 'Cast') &&
        dtype === inputs[0].dtype &&
        shape.join() === inputs[0].shape.join();
      const id = this.binding.newId();
      this.#values.set(id, isNeedless ? inputs[0] : value);
      return { id, shape, dtype };
    });
  }

  /** A name that follows from the contents. XLA's cache on disk finds a program again only under the same name. */
  nameFor(inputIds: number[], outputIds: number[]): string {
    const ends = [inputIds, outputIds].map((ids) => placesOf(ids.map((id) => this.#valueOf(id))));
    const contents = this.nodes.map(({ op, settings, inputs }) => [op, settings, placesOf(inputs)]);
    const described = JSON.stringify([this.allowsXla, contents, ends]);
    // Only the main context can reach other workers.
    const isLaned = this.hasLanes && !this.nodes.some(({ op }) => op === COLLECTIVE);
    const digest = createHash('sha256').update(described).digest('hex');
    return (isLaned ? LANED_PREFIX : 'parlance_') + digest.slice(0, 32);
  }

  /** Makes the graph callable as the op `name`. The inputs must be placeholders. */
  register(name: string, inputIds: number[], outputIds: number[]): void {
    const [inputs, outputs] = [inputIds, outputIds].map((ids) => ids.map((id) => this.#valueOf(id)));
    const isOnPlainCpu = !this.allowsXla && !this.binding.isUsingGpuDevice();
    const context = this.binding.contextOf(name);
    const results = isOnPlainCpu ? this.#fuse(findChains(this.nodes, outputs), outputs, context) : outputs;

    const needed = new Set(results.map(({ node }) => node));
    for (const node of needed) for (const input of node.inputs) needed.add(input.node);
    const body = this.nodes.filter((node) => needed.has(node) && node.op !== 'Placeholder');
    this.#withFunction(name, body, inputs, results, (compiled) =>
      this.#api.TFE_ContextAddFunction(context, compiled),
    );
  }

  dispose(): void {
    this.#api.TF_DeleteGraph(this.#graph);
  }

  /** Puts a call to one XLA program in place of each chain. Returns what `outputs` have become. */
  #fuse(chains: Chain<Node>[], outputs: Value[], context: Pointer): Value[] {
    const api = this.#api;
    const originals = [...this.nodes];
    const calls = new Map<Node, Node>();
    const current = (value: Value): Value => ({ ...value, node: calls.get(value.node) ?? value.node });
    const known = new Set<string>();
    for (const { name, members, inputs, lookUps } of chains) {
      const end = members.at(-1)!;
      if (!known.has(name)) {
        this.#withFunction(name, members, inputs, [this.#describe(end, 0)], (loop) => {
          api.TF_GraphCopyFunction(this.#graph, loop, null);
          // Other graphs may call it too, so it stays for as long as the process.
          if (!api.TFE_ContextHasFunction(context, name)) api.TFE_ContextAddFunction(context, loop);
        });
      }
      known.add(name);
      const operands = inputs.map(current);
      for (const lookUp of lookUps) {
        const place = inputs.indexOf(lookUp.indices);
        operands[place] = this.#checked({ ...lookUp, indices: operands[place] });
      }
      calls.set(end, this.#operation(name, [WHOLE_XLA], operands));
    }
    for (const node of originals) {
      node.inputs.forEach((input, index) => {
        if (!calls.has(input.node)) return;
        node.inputs[index] = current(input);
        api.TF_UpdateEdge(this.#graph, nativeOutput(node.inputs[index]), { oper: node.oper, index });
      });
    }
    return outputs.map(current);
  }

  /** The same indices, by way of TensorFlow's own look-up, which refuses any that the unfused op would. */
  #checked({ indices, rows, isScatter }: LookUp<Node>): Value {
    const { binding } = this;
    const integers = (shape: number[], values: number[]): Value => {
      const id = binding.createTensor(shape, DTYPE.int32, Int32Array.from(values));
      const constant = this.#constant(id);
      binding.deleteTensor(id);
      return constant;
    };
    const table = this.#rowNumbers.get(rows) ?? integers([rows], range(rows));
    this.#rowNumbers.set(rows, table);
    const zero = integers([], [0]);
    const apply = (op: string, ...operands: Value[]): Value =>
      this.#describe(this.#operation(op, [], operands), 0);
    if (!isScatter) return apply('GatherV2', table, indices, zero);
    return apply('Minimum', indices, apply('GatherV2', table, apply('Maximum', indices, zero), zero));
  }

  #withFunction(
    name: string,
    body: Node[],
    inputs: Value[],
    outputs: Value[],
    use: (compiled: Pointer) => void,
  ): void {
    const api = this.#api;
    const opers = BigUint64Array.from(body, ({ oper }) => oper);
    const ends = [inputs, outputs].flatMap((values) => [values.length, values.map(nativeOutput)]);
    // By default the outputs are named after nodes, which differ between graphs that share a function.
    const names = outputs.map((_, place) => `result_${place}`);
    const compiled = api.TF_GraphToFunction(
      this.#graph,
      name,
      0,
      body.length,
      opers,
      ...ends,
      names,
      null,
      null,
    );
    try {
      use(compiled);
    } finally {
      api.TF_DeleteFunction(compiled);
    }
  }

  /** A tensor from outside the graph becomes a constant in it. */
  #valueOf(id: number): Value {
    const value = this.#values.get(id) ?? this.#constant(id);
    this.#values.set(id, value);
    return value;
  }

  #constant(id: number): Value {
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
        return this.#valueOf(filled.id);
      }
      const settings = JSON.stringify([dtype, shape, createHash('sha256').update(bytes).digest('base64')]);
      const node = this.#node({ op: 'Const', settings, inputs: [] }, (description) => {
        setAttribute(this.#api, 'TF_', description, { name: 'dtype', type: ATTRIBUTE.type, value: dtype });
        this.#api.TF_SetAttrTensor(description, 'value', tensor);
      });
      return { node, index: 0, shape, dtype };
    });
  }

  #operation(op: string, attributes: Attribute[], inputs: Value[]): Node {
    const api = this.#api;
    return this.#node({ op, settings: JSON.stringify(attributes), inputs }, (description) => {
      const sources = inputs.map(nativeOutput);
      const after = INPUTS_AFTER_LIST[op];
      const listed = after === undefined ? 0 : inputs.length - after;
      if (listed > 0) api.TF_AddInputList(description, sources.slice(0, listed), listed);
      for (const source of sources.slice(listed)) api.TF_AddInput(description, source);
      if (op === COLLECTIVE) api.TF_AddInputList(description, [], 0); // Its ordering tokens.
      for (const attribute of attributes) setAttribute(api, 'TF_', description, attribute);
    });
  }

  #node(traced: Traced<Node>, describe: (description: Pointer) => void): Node {
    const api = this.#api;
    const { op, settings, inputs } = traced;
    const key = isShared(traced) && JSON.stringify([op, settings, placesOf(inputs)]);
    if (key && this.#shared.has(key)) return this.#shared.get(key)!;
    const place = this.nodes.length;
    const description = api.TF_NewOperation(this.#graph, op, `${op}_${place}`);
    describe(description);
    if (this.allowsXla)
      api.TF_SetAttrBool(description, '_XlaCompile', Number(op !== SCATTER && !OPS_WITHOUT_XLA.includes(op)));
    const oper = api.TF_FinishOperation(description);
    const typeOf = (attribute: string): number => {
      const value = new Int32Array(1);
      api.TF_OperationGetAttrType(oper, attribute, value);
      return value[0];
    };
    this.nodes.push({ ...traced, oper, place, typeOf });
    if (key) this.#shared.set(key, this.nodes[place]);
    return this.nodes[place];
  }

  #describe(node: Node, index: number): Value {
    const output = { oper: node.oper, index };
    const rank = this.#api.TF_GraphGetTensorNumDims(this.#graph, output);
    const sizes = new BigInt64Array(Math.max(rank, 0));
    if (rank > 0) this.#api.TF_GraphGetTensorShape(this.#graph, output, sizes, rank);
    if (rank < 0 || sizes.includes(-1n)) {
      throw new Error(`${node.op} cannot be compiled: the shape of its result depends on values.`);
    }
    return { node, index, shape: Array.from(sizes, Number), dtype: this.#api.TF_OperationOutputType(output) };
  }
}
