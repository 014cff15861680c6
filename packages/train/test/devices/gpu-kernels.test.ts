// Needs TensorFlow's CUDA build, but no card: PARLANCE_TEST_CUDA_BUILD names its libtensorflow_cc.so.2.
import { compile, loadEngine } from '@parlance/engine';
import { describe, expect, test } from 'vitest';
import { KernelCheck } from '../../../../tools/gpu/kernels.js';
import { NETWORKS, takeSteps } from './tiny-steps.js';

const CUDA_BUILD = process.env.PARLANCE_TEST_CUDA_BUILD;
if (CUDA_BUILD) process.env.PARLANCE_TENSORFLOW = CUDA_BUILD;

describe.skipIf(!CUDA_BUILD)("TensorFlow's CUDA build", () => {
  const variants = [{ precision: 'float32' }, { precision: 'bfloat16' }, { chunkSize: 4 }];

  test.each(NETWORKS)('has a GPU kernel for every op and type in the %s step', async (network) => {
    const check = new KernelCheck(await loadEngine({ threads: 1 }));
    for (const training of variants) await takeSteps(network, training, { onTrace: check.onTrace });
    expect([...check.ops]).toEqual(expect.arrayContaining(['MatMul', 'UnsortedSegmentSum', 'BitwiseXor']));
    expect([...check.unsupported]).toEqual([]);
  });

  test('has none for a matrix root or an integer ReverseSequence, which the check notices', async () => {
    const engine = await loadEngine({ threads: 1 });
    const { tf, native } = engine;
    const check = new KernelCheck(engine);
    const body = ({ matrix, ids }) => ({
      ...native([matrix, ids], ({ op, ints }, [square, table]) => [
        op('MatrixSquareRoot', [square]),
        op('ReverseSequence', [table, ints([1])], { seq_dim: 1 }),
      ]),
    });
    compile(engine, body, { onTrace: check.onTrace })({ matrix: tf.eye(2), ids: tf.zeros([1, 2], 'int32') });
    expect([...check.unsupported]).toEqual(['MatrixSquareRoot', 'ReverseSequence T=3 Tlen=3']);
  });
});
