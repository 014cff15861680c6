// The transformer's layers as ONNX nodes: token ids in, one vector for each utterance out.
import { range } from '@parlance/core';
import type { OnnxGraph } from '@parlance/engine';
import type { Backbone } from './backbone.js';

/** Added to a score to remove it from a softmax or a maximum. Finite, so that an all-padding row gives no NaN. */
const EXCLUDED = -1e9;

export interface UtteranceInputs {
  /** [utterances, tokens] */
  ids: string;
  /** [utterances, tokens], float: 1 for a token and 0 for padding. Absent if there is no padding. */
  mask?: string;
  dense?: Dense;
}

/** Adds the dense layer `name` to `x` [rows, features]. */
export type Dense = (graph: OnnxGraph, name: string, x: string) => string;

export function floatDense({ weights }: Pick<Backbone, 'weights'>): Dense {
  return (graph, name, x) =>
    graph.op('Gemm', [x, graph.constant(weights[`${name}.kernel`]), graph.constant(weights[`${name}.bias`])]);
}

/**
 * Returns `vectors` [utterances, hidden], and `received` [utterances, tokens]: the share of the last layer's
 * attention that each token received, averaged over heads and tokens.
 */
export function addUtteranceEncoder(
  graph: OnnxGraph,
  { config, weights, tokenPooling, unitLength }: Backbone,
  { ids, mask, dense = floatDense({ weights }) }: UtteranceInputs,
): { vectors: string; received: string } {
  const { hidden, heads, positionOffset } = config;
  const weight = (name: string): string => graph.constant(weights[name]);
  const flat = (x: string): string => graph.op('Reshape', [x, graph.integers(-1, hidden)]);
  const unflat = (x: string, ...sizes: number[]): string =>
    graph.op('Reshape', [
      x,
      graph.op('Concat', [graph.op('Shape', [ids]), graph.integers(...sizes)], { axis: 0 }),
    ]);
  const addAndNorm = (name: string, x: string, other: string): string =>
    graph.op(
      'LayerNormalization',
      [graph.op('Add', [x, other]), weight(`${name}.scale`), weight(`${name}.bias`)],
      {
        axis: -1,
        epsilon: { float: config.layerNormEpsilon },
      },
    );
  const offsets = (axes: number[]): string | undefined =>
    mask && graph.op('Unsqueeze', [addExclusion(graph, mask), graph.integers(...axes)]);
  const shifted = (x: string, by?: string): string => (by ? graph.op('Add', [x, by]) : x);

  const first = graph.integers(positionOffset);
  const end = graph.op('Add', [graph.op('Shape', [ids], { start: 1 }), first]);
  const positions = graph.op('Slice', [weight('embeddings.positions'), first, end]); // [tokens, hidden]
  const keyOffsets = offsets([1, 2]); // [utterances, 1, 1, tokens]
  const words = graph.op('Gather', [weight('embeddings.words'), ids]);
  let x = flat(addAndNorm('embeddings.norm', words, positions)); // [utterances × tokens, hidden]
  let attention = ''; // [utterances, heads, tokens, tokens]
  for (const layer of range(config.layers)) {
    const name = `layers.${layer}`;
    const qkv = unflat(dense(graph, `${name}.attention.qkv`, x), 3 * heads, hidden / heads);
    const byHead = graph.op('Transpose', [qkv], { perm: [0, 2, 1, 3] });
    const [queries, keys, values] = graph.ops(3, 'Split', [byHead], { axis: 1 }); // [utterances, heads, tokens, size]
    const products = graph.op('MatMul', [queries, graph.op('Transpose', [keys], { perm: [0, 1, 3, 2] })]);
    const scores = graph.op('Mul', [products, graph.scalar((hidden / heads) ** -0.5)]);
    attention = graph.op('Softmax', [shifted(scores, keyOffsets)], { axis: -1 });
    const mixed = graph.op('Transpose', [graph.op('MatMul', [attention, values])], { perm: [0, 2, 1, 3] });
    x = addAndNorm(`${name}.attention.norm`, dense(graph, `${name}.attention.output`, flat(mixed)), x);
    const inner = addGelu(graph, dense(graph, `${name}.feedForward.input`, x));
    x = addAndNorm(`${name}.feedForward.norm`, dense(graph, `${name}.feedForward.output`, inner), x);
  }
  x = unflat(x, hidden);

  const poolings = {
    mean: () => addMean(graph, x, mask),
    max: () => graph.op('ReduceMax', [shifted(x, offsets([2]))], { axes: [1], keepdims: 0 }),
    cls: () => graph.op('Gather', [x, graph.constant({ shape: [], values: Int32Array.of(0) })], { axis: 1 }),
  };
  const pooled = poolings[tokenPooling]();
  return {
    vectors: unitLength ? graph.op('LpNormalization', [pooled], { axis: -1, p: 2 }) : pooled,
    received: addMean(graph, graph.op('ReduceMean', [attention], { axes: [1], keepdims: 0 }), mask),
  };
}

/** 0 where `mask` is 1, and `EXCLUDED` where it is 0. */
export function addExclusion(graph: OnnxGraph, mask: string): string {
  return graph.op('Mul', [graph.op('Sub', [graph.scalar(1), mask]), graph.scalar(EXCLUDED)]);
}

/** The mean of `x` [a, b, c] over axis 1, weighted by `mask` [a, b], whose values are 0 or at least 1. */
export function addMean(graph: OnnxGraph, x: string, mask?: string): string {
  if (!mask) return graph.op('ReduceMean', [x], { axes: [1], keepdims: 0 });
  const axis = graph.integers(1);
  const kept = graph.op('Mul', [x, graph.op('Unsqueeze', [mask, graph.integers(2)])]);
  const count = graph.op('Max', [graph.op('ReduceSum', [mask, axis]), graph.scalar(1)]);
  return graph.op('Div', [graph.op('ReduceSum', [kept, axis], { keepdims: 0 }), count]);
}

/** Written in the order that ONNX Runtime recognises and fuses. */
function addGelu(graph: OnnxGraph, x: string): string {
  const erf = graph.op('Erf', [graph.op('Div', [x, graph.scalar(Math.SQRT2)])]);
  return graph.op('Mul', [graph.op('Mul', [x, graph.op('Add', [erf, graph.scalar(1)])]), graph.scalar(0.5)]);
}
