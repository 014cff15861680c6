// Keeps the wide tensors of a transformer's layer in a processor's cache, by never making them whole.
//
// A dense layer that widens its input several times gives blocks of columns, each as wide as that input. A split
// into those blocks then copies nothing, and a dense layer that reads them adds up their products one by one.
import type { Computation } from '../network/computation.js';
import type { OnnxOps, OnnxValue } from './ops.js';

/** Narrower layers fit the cache whole. */
const LEAST_WIDTH = 256;

/** The same computation, for `toOnnx`. */
export function inColumnBlocks(computation: Computation): Computation {
  return {
    ...computation,
    forward: (pass) => computation.forward({ ...pass, ops: blockingOps(pass.ops as OnnxOps) }),
  };
}

function blockingOps(ops: OnnxOps): OnnxOps {
  const blocksOf = new WeakMap<OnnxValue, OnnxValue[]>();
  const sideBySide = (blocks: OnnxValue[]): OnnxValue => {
    const [rows, width] = blocks[0].shape;
    let id: string | undefined;
    const whole: OnnxValue = {
      shape: [rows, blocks.length * (width as number)],
      type: 'float32',
      // They are joined only if another op reads them.
      get id() {
        return (id ??= ops.concat(blocks, 1).id);
      },
    };
    blocksOf.set(whole, blocks);
    return whole;
  };

  return {
    ...ops,
    dense(x, kernel, bias, transposed) {
      // ONNX Runtime splits stored weights once, when it opens the graph.
      if (transposed || !kernel.weight || x.shape.length !== 2) return ops.dense(x, kernel, bias, transposed);
      const [inputs, outputs] = kernel.shape as number[];
      const blocks = blocksOf.get(x);
      if (blocks && x.shape[1] === inputs) {
        const kernels = ops.split(kernel, blocks.length, 0);
        return blocks.reduce((total, block, place) => ops.dense(block, kernels[place], total), bias);
      }
      const count = outputs / inputs;
      if (inputs < LEAST_WIDTH || count < 2 || !Number.isInteger(count)) return ops.dense(x, kernel, bias);
      const biases = ops.split(bias, count, 0);
      return sideBySide(ops.split(kernel, count, 1).map((part, place) => ops.dense(x, part, biases[place])));
    },
    gelu(x) {
      const blocks = blocksOf.get(x);
      return blocks ? sideBySide(blocks.map((block) => ops.gelu(block))) : ops.gelu(x);
    },
    split(x, parts, axis) {
      const blocks = blocksOf.get(x);
      return blocks?.length === parts && axis === 1 ? blocks : ops.split(x, parts, axis);
    },
  };
}
