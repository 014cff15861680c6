// Turns a function of tensors into one TensorFlow function: it is traced once for each set of input shapes,
// and then runs as a single op that frees buffers early and keeps tensors on the device.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from './engine.js';
import type { Attribute, NativeTensor } from './native/attributes.js';
import type { Binding } from './native/binding.js';
import { type GraphNode, WHOLE_XLA } from './native/graph.js';

/** TensorFlow.js tensors, by name. */
export type Tensors = Record<string, Tensor>;

export type TensorTree = Tensor | { [name: string]: TensorTree };

/** The ways to run a function: op by op, as one TensorFlow function, or as one that XLA compiles. */
export const EXECUTION_MODES = ['eager', 'compiled', 'xla'] as const;
/** One of `EXECUTION_MODES`. */
export type ExecutionMode = (typeof EXECUTION_MODES)[number];

/** How `compile` runs a function. */
export interface CompileOptions {
  mode?: ExecutionMode;
  /** Sees the nodes of each traced graph. They are valid only during the call. */
  onTrace?: (nodes: readonly GraphNode[]) => void;
}

/** A function of tensors from `compile`. Dispose of it after use. */
export interface Compiled<Input, Output> {
  /** The caller owns the outputs, and still owns the inputs. */
  (input: Input): Output;
  /** The same call on another thread, so that JavaScript goes on meanwhile. In eager mode it runs at once. */
  inBackground(input: Input): Promise<Output>;
  dispose(): void;
}

interface Traced {
  name: string;
  attributes: Attribute[];
  /** The output's structure. Its tensors have no values. */
  template: TensorTree;
}

function isTensor(tree: TensorTree): tree is Tensor {
  return 'dataId' in tree;
}

function leaves(tree: TensorTree): Tensor[] {
  return isTensor(tree) ? [tree] : Object.values(tree).flatMap(leaves);
}

function mapLeaves(tree: TensorTree, change: (tensor: Tensor) => Tensor): TensorTree {
  if (isTensor(tree)) return change(tree);
  return Object.fromEntries(Object.entries(tree).map(([name, branch]) => [name, mapLeaves(branch, change)]));
}

function signatureOf(tree: TensorTree): string {
  if (isTensor(tree)) return `${tree.dtype}[${tree.shape.join()}]`;
  return `{${Object.entries(tree)
    .map(([name, branch]) => name + signatureOf(branch))
    .join()}}`;
}

/**
 * Whatever `body` does in JavaScript happens once, at trace time, and outside tensors become constants. So pass
 * everything that changes (weights, seeds, the learning rate) as input, and never read a tensor's values in it.
 *
 * @example
 * const square = compile(engine, ({ x }: Tensors) => ({ y: engine.tf.square(x) }));
 * square({ x: engine.tf.scalar(3) }).y.print();
 */
export function compile<Input extends TensorTree, Output extends TensorTree>(
  engine: Engine,
  body: (input: Input) => Output,
  { mode = 'compiled', onTrace }: CompileOptions = {},
): Compiled<Input, Output> {
  const { tf, native, binding } = engine;
  // A TensorFlow function would accept other shapes in silence, so each signature has its own.
  const traces = new Map<string, Traced>();

  const idsOf = (tree: TensorTree): number[] => {
    const ids: number[] = [];
    native(leaves(tree), (_, tensors) => {
      ids.push(...tensors.map(({ id }) => id));
      return [];
    });
    return ids;
  };

  const trace = (input: Input): Traced =>
    binding.trace((graph) => {
      const traced = { name: '', template: {} };
      graph.allowsXla = mode === 'xla';
      tf.tidy(() => {
        const placeholders = mapLeaves(input, ({ shape, dtype }) => {
          return native([], ({ op }) => [
            op('Placeholder', [], { dtype: { type: dtype }, shape: { shape } }),
          ])[0];
        });
        traced.template = body(placeholders as Input);
        const ends = [idsOf(placeholders), idsOf(traced.template)] as const;
        traced.name = graph.nameFor(...ends);
        graph.register(traced.name, ...ends);
      });
      onTrace?.(graph.nodes);
      return { ...traced, attributes: graph.isWholeXla ? [WHOLE_XLA] : [] };
    });

  /** The op that computes `body`, and the way from its outputs to the result. */
  const callOf = (input: Input): [Parameters<Binding['executeOp']>, (outputs: NativeTensor[]) => Output] => {
    const signature = signatureOf(input);
    const traced = traces.get(signature) ?? trace(input);
    traces.set(signature, traced);
    const { name, attributes, template } = traced;
    const toResult = (outputs: NativeTensor[]): Output => {
      const tensors = native([], () => outputs);
      let next = 0;
      return mapLeaves(template, () => tensors[next++]) as Output;
    };
    return [[name, attributes, idsOf(input), leaves(template).length], toResult];
  };

  const run = (input: Input): Output => {
    // Cloned, so that an input passed straight through is the caller's to dispose twice over, as when compiled.
    if (mode === 'eager')
      return tf.tidy(() => mapLeaves(body(input), (tensor) => tf.clone(tensor))) as Output;
    const [call, toResult] = callOf(input);
    return toResult(binding.executeOp(...call));
  };

  const inBackground = async (input: Input): Promise<Output> => {
    if (mode === 'eager') return run(input);
    const [call, toResult] = callOf(input);
    return toResult(await binding.executeInBackground(...call));
  };

  const dispose = (): void => {
    for (const { name } of traces.values())
      binding.api.TFE_ContextRemoveFunction(binding.contextOf(name), name);
    traces.clear();
  };
  return Object.assign(run, { inBackground, dispose });
}
