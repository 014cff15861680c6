// Dense layers in 8-bit integers. The ranges of their inputs are measured once, on fixed samples, and not on each
// batch: that is faster, and keeps a row's result independent of the rows beside it.
import { type OnnxInputs, type OnnxSessionOptions, openOnnxSession } from './session.js';
import type { TensorData, Weights } from '../tensor-data.js';
import type { Computation } from '../network/computation.js';
import type { DenseWriter } from './ops.js';
import { toOnnx } from './to-onnx.js';

/** Seven bits: without VNNI, x64 adds pairs of products in 16 bits, and full-range weights would overflow them. */
const LARGEST_WEIGHT = 63;

export interface Int8Plan {
  /** Typical inputs, under their names in the graph. */
  samples: readonly OnnxInputs[];
  /** The kernels that stay in float32. */
  spared: readonly string[];
}

/** The lowest, highest and mean value of each input feature of a layer. */
interface Ranges {
  lows: Float32Array;
  highs: Float32Array;
  means: Float32Array;
}

export async function int8Dense(
  computation: Computation,
  weights: Weights,
  { samples, spared }: Int8Plan,
  options: OnnxSessionOptions,
): Promise<DenseWriter> {
  const ranges = await measureInputs(computation, weights, samples, options);
  return (graph, x, kernel, biasName) => {
    if (spared.includes(kernel)) return undefined;
    const { factors, step, zero, rounded, steps, drift } = quantise(weights[kernel], ranges.get(kernel)!);
    const grid = [graph.scalar(step), graph.constant({ shape: [], values: Uint8Array.of(zero) })];
    const input = graph.op('QuantizeLinear', [graph.op('Mul', [x, graph.constant(factors)]), ...grid]);
    const { shape, values } = weights[biasName];
    const bias = graph.constant({ shape, values: values.map((value, column) => value - drift[column]) });
    const operands = [input, graph.constant(rounded), grid[0], graph.constant(steps), grid[1], '', bias];
    return graph.op('com.microsoft.MatMulIntegerToFloat', operands);
  };
}

/** By the name of each dense layer's kernel. */
async function measureInputs(
  computation: Computation,
  weights: Weights,
  samples: readonly OnnxInputs[],
  options: OnnxSessionOptions,
): Promise<Map<string, Ranges>> {
  const ranges = new Map<string, Ranges>();
  const watched = toOnnx(computation, weights, (graph, x, name) => {
    const [size] = weights[name].shape;
    ranges.set(name, {
      lows: new Float32Array(size),
      highs: new Float32Array(size),
      means: new Float32Array(size),
    });
    graph.output(x, { name, type: 'float32', shape: ['rows', size], description: '' });
    return undefined;
  });

  const session = await openOnnxSession(await watched.serialise(), options);
  try {
    for (const sample of samples) {
      const inputs = await session.run(sample, [...ranges.keys()]);
      for (const [name, { lows, highs, means }] of ranges) {
        const { shape, values } = inputs[name];
        values.forEach((value, index) => {
          const feature = index % lows.length;
          if (value < lows[feature]) lows[feature] = value;
          if (value > highs[feature]) highs[feature] = value;
          means[feature] += value / shape[0] / samples.length;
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
