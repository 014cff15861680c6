// TensorFlow's fused LSTM, and the reversal of padded sequences for its backward direction.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
import type { NativeTensor } from '../native/attributes.js';
import { differentiable } from './differentiable.js';
import type { NativeOps } from '../native/native-ops.js';
import { wideLstm } from './wide-lstm/steps.js';

/** Writing the steps out pays only if each is much work, since it takes longer to compile. */
const WIDE = { mostSteps: 40, leastProducts: 50_000_000 };

/** float32 holds every whole number below this. */
const EXACT_INDICES = 2 ** 24;

/** See `NetworkOps.lstm`. */
export function lstm(engine: Engine, x: Tensor, kernel: Tensor, bias: Tensor, indices?: Tensor): Tensor {
  const [steps, sequences] = (indices ?? x).shape;
  const isWide = steps > 1 && steps <= WIDE.mostSteps && sequences * kernel.size >= WIDE.leastProducts;
  if (isWide && engine.device === 'cpu') return wideLstm(engine, x, kernel, bias, indices);
  return blockLstm(engine, indices ? engine.tf.gather(x, indices) : x, kernel, bias);
}

function blockLstm(engine: Engine, x: Tensor, kernel: Tensor, bias: Tensor): Tensor {
  const [steps, sequences] = x.shape;
  const hidden = bias.size / 4;
  const zeros = ({ op, ints, float }: NativeOps, shape: number[]): NativeTensor =>
    op('Fill', [ints(shape), float(0)]);
  const operands = (ops: NativeOps, [x, kernel, bias]: NativeTensor[]): NativeTensor[] => {
    const state = zeros(ops, [sequences, hidden]);
    const peephole = zeros(ops, [hidden]);
    return [ops.cast(ops.ints(steps), 'int64'), x, state, state, kernel, peephole, peephole, peephole, bias];
  };
  return differentiable(engine, [x, kernel, bias], (...inputs) => {
    const states = engine.native(inputs, (ops, tensors) =>
      ops.multiple('BlockLSTMV2', 7, operands(ops, tensors)),
    );
    return {
      value: states[6],
      saved: [...inputs, ...states],
      gradients: (dy, saved) =>
        engine.native([dy, ...saved], (ops, [dy, ...rest]) => {
          const all = [...operands(ops, rest), ...rest.slice(3), zeros(ops, dy.shape), dy];
          const [dx, , , dKernel, , , , dBias] = ops.multiple('BlockLSTMGradV2', 8, all, {
            use_peephole: false,
          });
          return [dx, dKernel, dBias];
        }),
    };
  });
}

/** Reverses the first `lengths[i]` steps of each sequence in [steps, sequences, features]. */
export function reverseSequences(engine: Engine, x: Tensor, lengths: Tensor): Tensor {
  const { tf, native } = engine;
  const reverse = (values: Tensor, counts: Tensor): Tensor => {
    // TensorFlow's op finds each element's source by itself. On a CPU, copying whole rows is four times as fast.
    if (engine.device === 'cpu' && values.rank === 3 && values.shape[0] * values.shape[1]! < EXACT_INDICES) {
      const rows = tf.reshape(values, [-1, values.shape[2]!]);
      return tf.gather(rows, reverse(placesOf(engine, values), counts));
    }
    return native([values, counts], ({ op, cast }, [given, counts]) => {
      // A GPU reverses no int32, so indices pass as float32.
      const reversed = op('ReverseSequence', [cast(given, 'float32'), counts], { seq_dim: 0, batch_dim: 1 });
      return [cast(reversed, values.dtype)];
    })[0];
  };
  return differentiable(engine, [x], (x) => ({
    value: reverse(x, lengths),
    saved: [lengths],
    gradients: (dy, [lengths]) => [reverse(dy, lengths)],
  }));
}

/** [steps, sequences]: each step's row, once those two axes of `x` are made one. */
function placesOf({ native }: Engine, x: Tensor): Tensor {
  const [steps, sequences] = x.shape as number[];
  return native([], ({ op, ints }) => [
    op('Reshape', [op('Range', [0, steps * sequences, 1].map(ints)), ints([steps, sequences])]),
  ])[0];
}
