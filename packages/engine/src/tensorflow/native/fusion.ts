// Finds chains of ops that are worth running as one loop on a CPU, where each op is a pass over memory. They are
// elementwise ops, with look-ups and slices before them, and a scatter, join or transposition after them.
//
// XLA compiles the loops. It is not given the whole step, because its matrix products are slower than TensorFlow's
// and it would compile every layer again. Equal chains, as in a network's layers, share one program.
import { createHash } from 'node:crypto';
import { groupBy, sum } from '@parlance/core';

/** What fusion needs to know of a graph's node. */
export interface Traced<Node> {
  op: string;
  /** Its attributes, or a constant's value. Nodes with equal ops and settings compute the same function. */
  settings: string;
  inputs: Output<Node>[];
}

export interface Output<Node> {
  node: Node;
  index: number;
  shape: number[];
  dtype: number;
}

/** Indices into a table of so many rows. */
export interface LookUp<Node> {
  indices: Output<Node>;
  rows: number;
  /** A scatter skips negative indices, where a look-up refuses them. */
  isScatter: boolean;
}

export interface Chain<Node> {
  /** Equal for chains that are the same program. */
  name: string;
  /** In order, with their scalar constants. The last one gives the result. */
  members: Node[];
  inputs: Output<Node>[];
  /** Their indices are among the inputs. XLA takes any index, so the caller must check them. */
  lookUps: LookUp<Node>[];
}

/** These cost less to repeat in several loops than to store and read back. */
const CHEAP = new Set(
  'AddV2 Add Sub Mul Neg Square BiasAdd Cast Maximum Minimum Equal GreaterEqual SelectV2 BroadcastTo Reshape'.split(
    ' ',
  ),
);
const DEAR = new Set(
  'AddN RealDiv Div Sqrt Rsqrt Exp Erf Tanh Sigmoid TanhGrad SigmoidGrad Relu ReluGrad'.split(' '),
);
/** A loop that joins tensors asks at every turn which of them it is in. */
const MOST_JOINED = 4;

/** A smaller tensor stays in the processor's cache between ops. */
const LEAST_ELEMENTS = 1 << 16;
/** The elements that a program must save a step from writing, to repay its compilation within some tens of steps. */
const LEAST_SAVING = 1 << 22;

const sizeOf = ({ shape }: { shape: number[] }): number => shape.reduce((a, b) => a * b, 1);
const isSmallConstant = (input: Output<{ op: string }>): boolean =>
  input.node.op === 'Const' && sizeOf(input) <= 8;

/** A slice of whole rows is left alone: it shares its input's memory, and so costs nothing. */
function isCheap<Node extends Traced<Node>>({ op, inputs }: Node, shape: number[]): boolean {
  return op === 'Slice' ? shape.slice(1).join() !== inputs[0].shape.slice(1).join() : CHEAP.has(op);
}

/** These can only end a loop. In the middle of one, they would break up its run through memory. */
function rearranges<Node extends Traced<Node>>({ op, inputs }: Node): boolean {
  return op === 'Transpose' || (op === 'ConcatV2' && inputs.length - 1 <= MOST_JOINED);
}

/** `nodes` come after their inputs. Those that `results` do not need are ignored. */
export function findChains<Node extends Traced<Node>>(nodes: Node[], results: Output<Node>[]): Chain<Node>[] {
  const outputs = new Map(
    [...results, ...nodes.flatMap(({ inputs }) => inputs)].map((each) => [each.node, each]),
  );
  const { lookUps, scatters } = findLookUps(outputs);
  // How many turns a node's loop takes.
  const sizes = new Map(
    [...outputs].map(([node, output]) => [node, sizeOf(scatters.has(node) ? node.inputs[0] : output)]),
  );
  const cheap = new Set([...outputs].flatMap(([node, { shape }]) => (isCheap(node, shape) ? [node] : [])));
  const isEnd = (node: Node): boolean => scatters.has(node) || rearranges(node);
  const isFusible = (node: Node): boolean =>
    (cheap.has(node) || DEAR.has(node.op) || lookUps.has(node) || isEnd(node)) &&
    sizes.get(node)! >= LEAST_ELEMENTS;

  // A dropout mask, for one, is made from small tensors alone, so a loop need not read it from memory.
  const generated = new Set<Node>();
  const largeReads = (node: Node): number =>
    node.inputs.filter((input) => sizeOf(input) >= sizes.get(node)! && !generated.has(input.node)).length;
  for (const node of nodes) if (cheap.has(node) && largeReads(node) === 0) generated.add(node);

  // From the results backwards: a node joins the chains that use it, or else is stored, and ends a chain of its own.
  const stored = new Set(results.map(({ node }) => node));
  const usedBy = new Map<Node, Set<Node>>();
  const chains = new Map<Node, Node[]>();
  for (const node of nodes.toReversed()) {
    let ends = usedBy.get(node) ?? new Set();
    if (ends.size === 0 && !stored.has(node)) continue;
    if (!isFusible(node)) {
      for (const input of node.inputs) stored.add(input.node);
      continue;
    }
    if (stored.has(node) || isEnd(node) || (ends.size > 1 && !(cheap.has(node) && largeReads(node) <= 1))) {
      ends = new Set([node]);
      chains.set(node, []);
    }
    for (const end of ends) chains.get(end)!.unshift(node);
    for (const input of node.inputs) {
      const isBroadcast = sizeOf(input) < sizes.get(node)! && node.op !== 'ConcatV2';
      if (isBroadcast || lookUps.has(node) || input === scatters.get(node)?.indices) stored.add(input.node);
      else usedBy.set(input.node, new Set([...(usedBy.get(input.node) ?? []), ...ends]));
    }
  }

  // A reshape copies nothing, and TensorFlow's scatter takes twice as long as XLA's.
  const passesOf = (node: Node): number => (node.op === 'Reshape' ? 0 : scatters.has(node) ? 2 : 1);
  const savingOf = (members: Node[]): number =>
    sum(members.map((node) => passesOf(node) * sizes.get(node)!)) - sizes.get(members.at(-1)!)!;
  const described = [...chains.values()].reverse().map((members) => ({
    ...describeChain(members),
    lookUps: members.flatMap((node) => lookUps.get(node) ?? scatters.get(node) ?? []),
    saving: savingOf(members),
  }));
  const alike = groupBy(described, ({ name }) => name);
  return described.filter(({ name }) => sum(alike.get(name)!.map(({ saving }) => saving)) >= LEAST_SAVING);
}

/** Look-ups of a matrix's rows can begin a chain, and scatters into its rows can end one. */
function findLookUps<Node extends Traced<Node>>(
  outputs: Map<Node, Output<Node>>,
): Record<'lookUps' | 'scatters', Map<Node, LookUp<Node>>> {
  const [lookUps, scatters] = [new Map<Node, LookUp<Node>>(), new Map<Node, LookUp<Node>>()];
  for (const [node, { shape }] of outputs) {
    const isScatter = node.op === 'UnsortedSegmentSum';
    if (!isScatter && node.op !== 'GatherV2') continue;
    const [source, indices] = node.inputs;
    const [table, taken] = isScatter ? [shape, source.shape] : [source.shape, shape];
    const takesRows = table.length === 2 && taken.join() === [...indices.shape, table[1]].join();
    if (takesRows && !isSmallConstant(indices))
      (isScatter ? scatters : lookUps).set(node, { indices, rows: table[0], isScatter });
  }
  return { lookUps, scatters };
}

function describeChain<Node extends Traced<Node>>(ops: Node[]): Omit<Chain<Node>, 'lookUps'> {
  const operands = ops.flatMap(({ inputs }) => inputs);
  const members = [...new Set(operands.filter(isSmallConstant).map(({ node }) => node)), ...ops];
  const inputs = [...new Set(operands.filter(({ node }) => !members.includes(node)))];
  const program = [
    inputs.map(({ shape, dtype }) => [shape, dtype]),
    members.map(({ op, settings, inputs: own }) => [
      op,
      settings,
      own.map((input) => [inputs.indexOf(input), members.indexOf(input.node)]),
    ]),
  ];
  const digest = createHash('sha256').update(JSON.stringify(program)).digest('hex');
  return { name: `parlance_loop_${digest.slice(0, 32)}`, members, inputs };
}
