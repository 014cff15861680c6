// The ONNX graphs of a transformer encoder. Serving runs it in two halves, so that an utterance's vector can be
// reused between documents; `export` joins the same halves into one graph.
import { ONNX_TYPES, OnnxGraph, type OnnxPort } from '@parlance/engine';
import type { Backbone } from './backbone.js';
import { type Dense, addExclusion, addMean, addUtteranceEncoder } from './onnx-layers.js';
import { JOINED_MAX_SCALE } from './settings.js';
import { pooledSize } from './weights.js';

const floats = (name: string, shape: OnnxPort['shape'], description = ''): OnnxPort => ({
  name,
  type: 'float32',
  shape,
  description,
});
const integers = (...port: Parameters<typeof floats>): OnnxPort => ({ ...floats(...port), type: 'int32' });

export function dimensionOf({ embeddingSize, config, pooling }: Backbone): number {
  return embeddingSize ?? pooledSize(config, pooling);
}

/** The first half, for utterances of one length: there is no padding, and so no mask. */
export function utteranceGraph(backbone: Backbone, dense?: Dense): OnnxGraph {
  const graph = new OnnxGraph('utterances');
  const ids = graph.input(integers('ids', ['utterances', 'tokens']));
  const { vectors, received } = addUtteranceEncoder(graph, backbone, { ids, dense });
  graph.output(vectors, floats('vectors', ['utterances', backbone.config.hidden]));
  graph.output(received, floats('received', ['utterances', 'tokens']));
  return graph;
}

/** The second half. */
export function episodeGraph(backbone: Backbone): OnnxGraph {
  const graph = new OnnxGraph('episodes');
  const vectors = graph.input(floats('vectors', ['documents', 'utterances', backbone.config.hidden]));
  addEpisodePooling(graph, backbone, vectors, graph.input(floats('lengths', ['documents', 'utterances'])));
  return graph;
}

/** Both halves, for padded input, in standard operators only. */
export function transformerGraph(backbone: Backbone): OnnxGraph {
  const graph = new OnnxGraph('transformer');
  const shape = ['documents', 'utterances', 'tokens'];
  const ids = graph.input(
    integers(
      'input_ids',
      shape,
      `Token ids with the special tokens, at most ${backbone.maxTokens} an utterance, padded on the right`,
    ),
  );
  const given = graph.input(
    integers('attention_mask', shape, '1 for a token, 0 for padding. An utterance of zeros is ignored'),
  );
  const mask = graph.op('Cast', [given], { to: ONNX_TYPES.float32 });
  const flat = (x: string): string => graph.op('Flatten', [x], { axis: 2 });
  const unflatShape = graph.op('Concat', [graph.op('Shape', [ids], { end: 2 }), graph.integers(-1)], {
    axis: 0,
  });
  const unflat = (x: string): string => graph.op('Reshape', [x, unflatShape]);

  const { vectors, received } = addUtteranceEncoder(graph, backbone, { ids: flat(ids), mask: flat(mask) });
  addEpisodePooling(
    graph,
    backbone,
    unflat(vectors),
    graph.op('ReduceSum', [mask, graph.integers(2)], { keepdims: 0 }),
  );
  graph.output(
    unflat(received),
    floats('token_attention', shape, "Each token's share of the last layer's attention within its utterance"),
  );
  return graph;
}

/** `vector` is [documents, size]. `shares` [documents, utterances] say how much of it each utterance supplies. */
interface Pooled {
  vector: string;
  shares: string;
}

/** Pools `vectors` [documents, utterances, hidden] and adds the outputs. `lengths` [documents, utterances] count tokens. */
function addEpisodePooling(graph: OnnxGraph, backbone: Backbone, vectors: string, lengths: string): void {
  const { weights, pooling, embeddingSize } = backbone;
  const parts = pooling
    .split('+')
    .map((kind) =>
      kind === 'weighted'
        ? addWeightedMean(graph, vectors, graph.op('Sqrt', [lengths]))
        : addAttendedPooling(
            graph,
            backbone,
            kind === 'max' ? addMaximum : addWeightedMean,
            vectors,
            graph.op('Sign', [lengths]),
          ),
    );
  const pooled = graph.op(
    'Concat',
    parts.map(({ vector }, place) =>
      place === 0 ? vector : graph.op('Mul', [vector, graph.scalar(JOINED_MAX_SCALE)]),
    ),
    { axis: 1 },
  );
  const vector =
    embeddingSize === undefined
      ? pooled
      : graph.op('Gemm', [
          pooled,
          graph.constant(weights['head.kernel']),
          graph.constant(weights['head.bias']),
        ]);
  graph.output(vector, floats('vector', ['documents', dimensionOf(backbone)], "The document's vector"));
  graph.output(
    graph.op(
      'Mean',
      parts.map(({ shares }) => shares),
    ),
    floats('utterance_attention', ['documents', 'utterances'], "Each utterance's share of the vector"),
  );
}

function addAttendedPooling(
  graph: OnnxGraph,
  { config, episodeAttention }: Backbone,
  pool: typeof addMaximum,
  vectors: string,
  mask: string,
): Pooled {
  if (!episodeAttention) return pool(graph, vectors, mask);
  const products = graph.op('MatMul', [vectors, graph.op('Transpose', [vectors], { perm: [0, 2, 1] })]);
  const scores = graph.op('Mul', [products, graph.scalar(config.hidden ** -0.5)]);
  const allowed = graph.op('Add', [scores, expand(graph, addExclusion(graph, mask), 1)]);
  const attention = graph.op('Softmax', [allowed], { axis: -1 }); // [documents, utterances, utterances]
  const { vector, shares } = pool(graph, graph.op('MatMul', [attention, vectors]), mask);
  return {
    vector,
    shares: graph.op('Flatten', [graph.op('MatMul', [expand(graph, shares, 1), attention])], { axis: 1 }),
  };
}

function addMaximum(graph: OnnxGraph, vectors: string, mask: string): Pooled {
  const candidates = graph.op('Add', [vectors, expand(graph, addExclusion(graph, mask), 2)]);
  const vector = graph.op('ReduceMax', [candidates], { axes: [1], keepdims: 0 });
  // Rows that tie, as repeated utterances do, share a column.
  const wins = graph.op('Cast', [graph.op('Equal', [candidates, expand(graph, vector, 1)])], {
    to: ONNX_TYPES.float32,
  });
  const columnShares = graph.op('LpNormalization', [wins], { axis: 1, p: 1 });
  return { vector, shares: graph.op('ReduceMean', [columnShares], { axes: [2], keepdims: 0 }) };
}

function addWeightedMean(graph: OnnxGraph, vectors: string, weights: string): Pooled {
  return {
    vector: addMean(graph, vectors, weights),
    shares: graph.op('LpNormalization', [weights], { axis: 1, p: 1 }),
  };
}

function expand(graph: OnnxGraph, x: string, axis: number): string {
  return graph.op('Unsqueeze', [x, graph.integers(axis)]);
}
