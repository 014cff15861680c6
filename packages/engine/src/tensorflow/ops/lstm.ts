// TensorFlow's fused LSTM, and the reversal of padded sequences for its backward direction.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
import type { NativeTensor } from '../native/attributes.js';
import { differentiable } from './differentiable.js';
import type { NativeOps } from '../native/native-ops.js';
import { wideLstm } from './wide-lstm.js';

/** Writing the steps out pays only if each is much work, since it takes longer to compile. */
const WIDE = { mostSteps: 40, leastProducts: 50_000_000 };

/**
 * [steps, sequences, input] → [steps, sequences, hidden], from a zero state.
 * `kernel` is [input + hidden, 4 · hidden] and `bias` [4 · hidden], with gates in the order i, f, c, o.
 */
export function lstm(engine: Engine, x: Tensor, kernel: Tensor, bias: Tensor): Tensor {
  const [steps, sequences] = x.shape;
  const isWide = steps > 1 && steps <= WIDE.mostSteps && sequences * kernel.size >= WIDE.leastProducts;
  if (isWide && engine.device === 'cpu') return wideLstm(engine, x, kernel, bias);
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
  const reverse = (...inputs: Tensor[]): Tensor =>
    engine.native(inputs, ({ op, cast }, [values, counts]) => {
      // A GPU reverses no int32, and float32 holds indices below 2²⁴ exactly.
      const reversed = op('ReverseSequence', [cast(values, 'float32'), counts], { seq_dim: 0, batch_dim: 1 });
      return [cast(reversed, x.dtype)];
    })[0];
  return differentiable(engine, [x], (x) => ({
    value: reverse(x, lengths),
    saved: [lengths],
    gradients: (dy, [lengths]) => [reverse(dy, lengths)],
  }));
}
