// Dense layers in 8-bit integers. The ranges of their inputs are measured once, on fixed text, and not on each batch:
// that is faster, and keeps an utterance's vector independent of the utterances beside it.
import { Random, chunks, range } from '@parlance/core';
import { OnnxGraph, type OnnxSessionOptions, type TensorData, openOnnxSession } from '@parlance/engine';
import type { Backbone } from './backbone.js';
import { type Dense, addUtteranceEncoder, floatDense } from './onnx-layers.js';
import type { Tokenizer } from './tokenizer.js';

/** Seven bits: without VNNI, x64 adds pairs of products in 16 bits, and full-range weights would overflow them. */
const LARGEST_WEIGHT = 63;

const SAMPLE = [
  'yeah',
  'Uh-huh.',
  'oh okay right',
  'Really? No!',
  'well i i mean you know we had um two of them back then',
  "So, uh, I don't think that's what they wanted, was it?",
  'and then my sister she moved out there about nineteen eighty five and [laughter] she never came back',
  'Thanks for calling. Could you give me the number on your last bill, please? It starts with 4-0-7.',
  "but it's like if you if you don't pay for the schools now then you're just gonna pay for it later on and i guess " +
    "that's kind of what bothers me about the whole thing because nobody seems to want to talk about it",
  '"The committee met on Tuesday," she wrote; its report (see page 12) recommends three changes to the law.',
];

/** The lowest, highest and mean value of each input feature of a layer. */
interface Ranges {
  lows: Float32Array;
  highs: Float32Array;
  means: Float32Array;
}

export async function int8Dense(
  backbone: Backbone,
  tokenizer: Tokenizer,
  options: OnnxSessionOptions,
): Promise<Dense> {
  const ranges = await measureInputs(backbone, sampleSequences(backbone, tokenizer), options);
  const { weights, config } = backbone;
  // These cause half of the squared error, and take little of the time.
  const sensitive = range(config.layers >> 2).map((layer) => `layers.${layer}.feedForward.output`);
  return (graph, name, x) => {
    if (sensitive.includes(name)) return floatDense(backbone)(graph, name, x);
    const { factors, step, zero, rounded, steps, drift } = quantise(
      weights[`${name}.kernel`],
      ranges.get(name)!,
    );
    const grid = [graph.scalar(step), graph.constant({ shape: [], values: Uint8Array.of(zero) })];
    const input = graph.op('QuantizeLinear', [graph.op('Mul', [x, graph.constant(factors)]), ...grid]);
    const { shape, values } = weights[`${name}.bias`];
    const bias = graph.constant({ shape, values: values.map((value, column) => value - drift[column]) });
    const operands = [input, graph.constant(rounded), grid[0], graph.constant(steps), grid[1], '', bias];
    return graph.op('com.microsoft.MatMulIntegerToFloat', operands);
  };
}

/** The sample, and random tokens for the words and scripts that it lacks. */
function sampleSequences({ config, maxTokens }: Backbone, tokenizer: Tokenizer): number[][] {
  const random = new Random(0, 'int8 sample');
  const [opening, closing] = tokenizer.encode('', maxTokens);
  const noise = chunks(
    range(256).map(() => random.below(config.vocabularySize)),
    Math.min(maxTokens - 2, 32),
  );
  return [
    ...SAMPLE.map((text) => tokenizer.encode(text, maxTokens)),
    ...noise.map((ids) => [opening, ...ids, closing]),
  ];
}

async function measureInputs(
  backbone: Backbone,
  sequences: number[][],
  options: OnnxSessionOptions,
): Promise<Map<string, Ranges>> {
  const graph = new OnnxGraph('ranges');
  const ranges = new Map<string, Ranges>();
  const ids = graph.input({ name: 'ids', type: 'int32', shape: [1, 'tokens'], description: '' });
  const dense: Dense = (_, name, x) => {
    const [size] = backbone.weights[`${name}.kernel`].shape;
    ranges.set(name, {
      lows: new Float32Array(size),
      highs: new Float32Array(size),
      means: new Float32Array(size),
    });
    graph.output(x, { name, type: 'float32', shape: ['tokens', size], description: '' });
    return floatDense(backbone)(graph, name, x);
  };
  addUtteranceEncoder(graph, backbone, { ids, dense });

  const session = await openOnnxSession(await graph.serialise(), options);
  try {
    for (const sequence of sequences) {
      const inputs = await session.run(
        { ids: { shape: [1, sequence.length], values: Int32Array.from(sequence) } },
        [...ranges.keys()],
      );
      for (const [name, { lows, highs, means }] of ranges) {
        inputs[name].values.forEach((value, index) => {
          const feature = index % lows.length;
          if (value < lows[feature]) lows[feature] = value;
          if (value > highs[feature]) highs[feature] = value;
          means[feature] += value / sequence.length / sequences.length;
        });
      }
    }
  } finally {
    await session.dispose();
  }
  return ranges;
}

interface Quantised {
  /** The input is multiplied by these, and then rounded to `step` × (byte − `zero`). */
  factors: TensorData;
  step: number;
  zero: number;
  /** The kernel, divided by `factors` row by row, is `rounded` times `steps` column by column. */
  rounded: TensorData<Int8Array>;
  steps: TensorData;
  /** What rounding the kernel adds to each output on average, which the bias can take back (Nagel et al. 2019). */
  drift: Float32Array;
}

/** A few input features are far larger than the rest, so half of their size moves into the weights (Xiao et al. 2023). */
function quantise({ shape, values }: TensorData, { lows, highs, means }: Ranges): Quantised {
  const [rows, columns] = shape;
  const tiny = 1e-12;
  const factors = new Float32Array(rows);
  const steps = new Float32Array(columns).fill(tiny);
  const reaches = highs.map((high, row) => Math.max(high, -lows[row], tiny));
  // A feature that stayed quiet in the sample need not always do so.
  const typical = reaches.toSorted()[rows >> 1];
  for (let row = 0; row < rows; row++) {
    factors[row] = Math.max(reaches[row], typical) ** -0.5;
    for (let column = 0; column < columns; column++) {
      const step = Math.abs(values[row * columns + column]) / factors[row] / LARGEST_WEIGHT;
      if (step > steps[column]) steps[column] = step;
    }
  }
  const rounded = new Int8Array(values.length);
  const drift = new Float32Array(columns);
  for (let row = 0, index = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, index++) {
      rounded[index] = Math.round(values[index] / factors[row] / steps[column]);
      drift[column] += means[row] * (rounded[index] * steps[column] * factors[row] - values[index]);
    }
  }
  const low = Math.min(...factors.map((factor, row) => factor * lows[row]));
  const high = Math.max(...factors.map((factor, row) => factor * highs[row]), tiny);
  const step = (high - low) / 255;
  return {
    factors: { shape: [rows], values: factors },
    step,
    drift,
    zero: Math.round(-low / step),
    rounded: { shape, values: rounded },
    steps: { shape: [columns], values: steps },
  };
}
