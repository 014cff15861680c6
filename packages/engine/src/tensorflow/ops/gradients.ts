// Replaces tfjs gradients that are slow or wrong with ones built from TensorFlow's own gradient ops.
import type { GradConfig, Tensor } from '@tensorflow/tfjs-core';
import type { Tfjs } from '../engine.js';
import type { NativeRunner } from './kernels.js';

type Axes = number | number[];

export function replaceGradients(tf: Tfjs, native: NativeRunner): void {
  const single = (name: string, ...inputs: Tensor[]): Tensor =>
    native(inputs, ({ op }, tensors) => [op(name, tensors)])[0];
  const withReducedAxes = (reduced: Tensor, x: Tensor, axes: Axes): Tensor =>
    tf.reshape(
      reduced,
      tf.backend_util.expandShapeToKeepDim(
        x.shape.filter((_, axis) => !tf.util.parseAxisParam(axes, x.shape).includes(axis)),
        tf.util.parseAxisParam(axes, x.shape),
      ),
    );
  const spread = (dy: Tensor, x: Tensor, axes: Axes): Tensor =>
    single('BroadcastTo', withReducedAxes(dy, x, axes), tf.tensor1d(x.shape, 'int32'));
  const replace = (
    kernelName: string,
    saved: Pick<GradConfig, 'inputsToSave' | 'outputsToSave'>,
    gradient: (dy: Tensor, saved: Tensor[], attributes: never) => Tensor,
    input = 'x',
  ): void => {
    tf.unregisterGradient(kernelName);
    tf.registerGradient({
      kernelName,
      ...saved,
      gradFunc: (dy, tensors, attributes) => ({
        [input]: () => gradient(dy as Tensor, tensors, attributes as never),
        indices: () => tensors[1],
      }),
    });
  };
  const input = { inputsToSave: ['x'] };
  const output = { outputsToSave: [true] };

  replace('Tanh', output, (dy, [y]) => single('TanhGrad', y, dy));
  replace('Sigmoid', output, (dy, [y]) => single('SigmoidGrad', y, dy));
  replace('Relu', output, (dy, [y]) => single('ReluGrad', dy, y));
  replace('Sum', input, (dy, [x], { axis }: { axis: Axes }) => spread(dy, x, axis));
  replace('Mean', input, (dy, [x], { axis }: { axis: Axes }) =>
    spread(tf.mul(dy, dy.size / x.size), x, axis),
  );
  // Ties share the gradient. The original gives each of them all of it.
  replace(
    'Max',
    { ...input, ...output },
    (dy, [x, y], { reductionIndices: axes }: { reductionIndices: Axes }) => {
      const winners = tf.cast(tf.equal(x, withReducedAxes(y, x, axes)), 'float32');
      return tf.mul(winners, tf.div(withReducedAxes(dy, x, axes), tf.sum(winners, axes, true)));
    },
  );

  const { gradFunc: generalGather } = tf.getGradient('GatherV2');
  replace(
    'GatherV2',
    { inputsToSave: ['x', 'indices'] },
    (dy, [x, indices], attributes: { axis: number; batchDims: number }) =>
      attributes.axis === 0 && attributes.batchDims === 0
        ? single('UnsortedSegmentSum', dy, indices, tf.scalar(x.shape[0], 'int32'))
        : generalGather(dy, [x, indices], attributes).x(),
  );
}
