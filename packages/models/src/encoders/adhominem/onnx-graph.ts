// AdHominem as an ONNX graph, in standard operators only. Its inputs are those of inputs.ts.
import { ONNX_TYPES, OnnxGraph, type TensorData, type Weights } from '@parlance/engine';
import type { AdhominemInputs } from './inputs.js';
import type { AdhominemSettings } from './settings.js';

const PORTS = {
  wordIds: ['word_ids', ['words'], "Each distinct word's row in the word table. Word 0 is padding"],
  characterIds: [
    'character_ids',
    ['words', 'characters'],
    "Each distinct word's rows in the character table, padded with 0",
  ],
  tokens: ['tokens', ['windows', 'tokens'], 'Indices into word_ids, padded with 0'],
  tokenCounts: ['token_counts', ['windows'], 'The real tokens of each window, at least 1'],
  windows: ['windows', ['documents', 'places'], 'Indices into tokens, padded with 0'],
  windowCounts: ['window_counts', ['documents'], 'The real windows of each document, at least 1'],
} satisfies Record<keyof AdhominemInputs, [string, string[], string]>;

/** ONNX orders an LSTM's gates i, o, f, c; the weights order them i, f, c, o. */
const GATES = [0, 3, 1, 2];

/** The inputs under the graph's names. */
export function adhominemFeeds(inputs: AdhominemInputs): Record<string, TensorData<Int32Array>> {
  return Object.fromEntries(
    Object.entries(PORTS).map(([key, [name]]) => [name, inputs[key as keyof AdhominemInputs]]),
  );
}

export function adhominemGraph(settings: AdhominemSettings, weights: Weights): OnnxGraph {
  const graph = new OnnxGraph('adhominem');
  const weight = (name: string): string => graph.constant(weights[name]);
  const [wordIds, characterIds, tokens, tokenCounts, windows, windowCounts] = Object.values(PORTS).map(
    ([name, shape, description]) => graph.input({ name, shape, description, type: 'int32' }),
  );
  const lookUp = (table: string, ids: string): string => {
    const { shape, values } = weights[table];
    // Row 0 is padding, and is zero whatever was stored.
    return graph.op('Gather', [graph.constant({ shape, values: values.slice().fill(0, 0, shape[1]) }), ids]);
  };

  const characters = graph.op('Transpose', [lookUp('characters', characterIds)], { perm: [0, 2, 1] }); // [words, size, characters]
  const filters = graph.op('Transpose', [weight('convolution.kernel')], { perm: [2, 1, 0] });
  const margin = settings.filterWidth - 1;
  const convolved = graph.op('Conv', [characters, filters, weight('convolution.bias')], {
    pads: [margin, margin],
  });
  const spellings = graph.op('Tanh', [graph.op('ReduceMax', [convolved], { axes: [2], keepdims: 0 })]);
  const words = graph.op('Concat', [lookUp('words', wordIds), spellings], { axis: 1 });

  const byWindow = addLevel(graph, weights, 'word', { items: words, indices: tokens, counts: tokenCounts });
  const byDocument = addLevel(graph, weights, 'window', {
    items: byWindow.vectors,
    indices: windows,
    counts: windowCounts,
  });
  const vector = graph.op('Tanh', [
    graph.op('Gemm', [byDocument.vectors, weight('metric.kernel'), weight('metric.bias')]),
  ]);

  const output = (value: string, name: string, shape: (string | number)[], description: string): void =>
    graph.output(value, { name, shape, description, type: 'float32' });
  output(vector, 'vector', ['documents', settings.vectorSize], "The document's vector");
  output(
    byDocument.attention,
    'window_attention',
    ['documents', 'places'],
    "Each window's share of its document",
  );
  output(byWindow.attention, 'token_attention', ['windows', 'tokens'], "Each token's share of its window");
  return graph;
}

/** A BiLSTM and attention over each row of `indices` [rows, steps], which pick from `items` [items, size]. */
function addLevel(
  graph: OnnxGraph,
  weights: Weights,
  level: 'word' | 'window',
  { items, indices, counts }: { items: string; indices: string; counts: string },
): { vectors: string; attention: string } {
  const weight = (name: string): string => graph.constant(weights[`${level}.attention.${name}`]);
  const { hidden, parameters } = lstmParameters(weights, level);
  const sequences = graph.op('Gather', [items, graph.op('Transpose', [indices])]); // [steps, rows, size]
  const both = graph.op('LSTM', [sequences, ...parameters.map((tensor) => graph.constant(tensor)), counts], {
    direction: 'bidirectional',
    hidden_size: hidden,
  }); // [steps, 2, rows, hidden]
  const states = graph.op('Reshape', [
    graph.op('Transpose', [both], { perm: [2, 0, 1, 3] }),
    graph.integers(0, 0, -1),
  ]); // [rows, steps, 2 × hidden]

  const keys = graph.op('Tanh', [
    graph.op('Add', [graph.op('MatMul', [states, weight('kernel')]), weight('bias')]),
  ]);
  const scores = graph.op('Flatten', [graph.op('MatMul', [keys, weight('query')])], { axis: 1 }); // [rows, steps]
  const steps = graph.op('Squeeze', [graph.op('Shape', [indices], { start: 1 })]);
  const places = graph.op('Range', [
    graph.scalar(0),
    graph.op('Cast', [steps], { to: ONNX_TYPES.float32 }),
    graph.scalar(1),
  ]);
  const ends = graph.op('Unsqueeze', [
    graph.op('Cast', [counts], { to: ONNX_TYPES.float32 }),
    graph.integers(1),
  ]);
  const real = graph.op('Where', [graph.op('Less', [places, ends]), scores, graph.scalar(-Infinity)]);
  const attention = graph.op('Softmax', [real], { axis: -1 });
  const summed = graph.op('MatMul', [graph.op('Unsqueeze', [attention, graph.integers(1)]), states]);
  return { vectors: graph.op('Flatten', [summed], { axis: 1 }), attention };
}

/** The LSTM operator's W [2, 4h, input], R [2, 4h, h] and B [2, 8h], whose second half, the recurrent bias, is zero. */
function lstmParameters(weights: Weights, level: string): { hidden: number; parameters: TensorData[] } {
  const [rows, columns] = weights[`${level}.forward.kernel`].shape;
  const hidden = columns / 4;
  const input = rows - hidden;
  const parameters = [
    [2, columns, input],
    [2, columns, hidden],
    [2, 2 * columns],
  ].map((shape) => ({
    shape,
    values: new Float32Array(shape.reduce((a, b) => a * b)),
  }));
  const [w, r, b] = parameters.map(({ values }) => values);
  ['forward', 'backward'].forEach((direction, side) => {
    const kernel = weights[`${level}.${direction}.kernel`].values;
    const bias = weights[`${level}.${direction}.bias`].values;
    for (let unit = 0; unit < columns; unit++) {
      const column = GATES[Math.floor(unit / hidden)] * hidden + (unit % hidden);
      const target = side * columns + unit;
      for (let row = 0; row < input; row++) w[target * input + row] = kernel[row * columns + column];
      for (let row = 0; row < hidden; row++)
        r[target * hidden + row] = kernel[(input + row) * columns + column];
      b[2 * side * columns + unit] = bias[column];
    }
  });
  return { hidden, parameters };
}
