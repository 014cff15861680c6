// Kernels that we add to tfjs-node-gpu's, or replace.
import type { Tensor, TensorInfo } from '@tensorflow/tfjs-core';
import type { Tfjs } from '../engine.js';
import { DTYPE, type NativeTensor } from '../native/attributes.js';
import type { Binding } from '../native/binding.js';
import { type NativeOps, nativeOps } from '../native/native-ops.js';

type NativeBuilder = (ops: NativeOps, inputs: NativeTensor[]) => NativeTensor[];

/** The outputs must be new float32, int32 or bool tensors. There is no gradient: pair it with `tf.customGrad`. */
export type NativeRunner = (inputs: Tensor[], build: NativeBuilder) => Tensor[];

/** Two private methods of NodeJSKernelBackend, whose version is pinned. */
interface BackendInternals {
  getInputTensorIds(tensors: TensorInfo[]): number[];
  createOutputTensor(tensor: NativeTensor): Tensor;
}

export function registerKernels(tf: Tfjs, binding: Binding): NativeRunner {
  const run = (inputs: TensorInfo[], build: NativeBuilder): Tensor[] => {
    const backend = tf.backend() as unknown as BackendInternals;
    const ids = backend.getInputTensorIds(inputs);
    const made = new Set<number>();
    try {
      const natives = inputs.map(({ shape, dtype }, index) => ({
        id: ids[index],
        shape,
        dtype: DTYPE[dtype],
      }));
      const outputs = build(nativeOps(binding, made), natives);
      for (const { id } of outputs) made.delete(id);
      return outputs.map((output) => backend.createOutputTensor(output));
    } finally {
      for (const id of made) binding.deleteTensor(id);
    }
  };
  const register = (
    kernelName: string,
    kernel: (inputs: Record<string, TensorInfo>, attributes: never) => Tensor | Tensor[],
  ): void => {
    if (tf.getKernel(kernelName, 'tensorflow')) tf.unregisterKernel(kernelName, 'tensorflow');
    tf.registerKernel({
      kernelName,
      backendName: 'tensorflow',
      kernelFunc: ({ inputs, attrs }) => kernel(inputs as Record<string, TensorInfo>, attrs as never),
    });
  };

  register('Native', (inputs, { build }: { build: NativeBuilder }) => run(Object.values(inputs), build));
  // The original reads the indices to check them, which a trace cannot do. TensorFlow checks them anyway.
  register('GatherV2', ({ x, indices }, { axis, batchDims }: { axis: number; batchDims: number }) => {
    return run([x, indices], ({ op, ints }, inputs) => [
      op('GatherV2', [...inputs, ints(axis)], { batch_dims: batchDims }),
    ])[0];
  });
  // Slices can join a fused loop, which an op with several outputs cannot.
  register(
    'SplitV',
    ({ x }, { numOrSizeSplits, axis }: { numOrSizeSplits: number | number[]; axis: number }) => {
      const [along] = tf.util.parseAxisParam(axis, x.shape);
      let start = 0;
      return run([x], ({ op, ints }, [whole]) =>
        tf.backend_util.prepareSplitSize(x, numOrSizeSplits, along).map((size) => {
          const begin = x.shape.map((_, each) => (each === along ? start : 0));
          start += size;
          return op('Slice', [whole, ints(begin), ints(x.shape.with(along, size))]);
        }),
      );
    },
  );
  // The original does not broadcast its condition.
  register(
    'Select',
    ({ condition, t, e }) => run([condition, t, e], ({ op }, inputs) => [op('SelectV2', inputs)])[0],
  );

  return (inputs, build) => tf.engine().runKernel('Native', { ...(inputs as object) }, { build } as never);
}
