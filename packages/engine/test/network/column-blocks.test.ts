import { Random } from '@parlance/core';
import { openSession } from '@parlance/engine/network';
import { expect, test } from 'vitest';
import { inColumnBlocks } from '../../src/onnx/column-blocks.js';
import { toOnnx } from '../../src/onnx/to-onnx.js';

const WIDTH = 256;
const random = new Random(1);
const draw = (...shape) => ({
  shape,
  values: Float32Array.from({ length: shape.reduce((a, b) => a * b) }, () => 0.1 * random.normal()),
});
const weights = {
  widen: draw(WIDTH, 3 * WIDTH),
  wideBias: draw(3 * WIDTH),
  narrow: draw(3 * WIDTH, WIDTH),
  bias: draw(WIDTH),
};

const READERS = {
  'a dense layer': [true, (ops, wide, { narrow, bias }) => ops.dense(ops.gelu(wide), narrow, bias)],
  'a split into them': [true, (ops, wide) => ops.split(wide, 3, 1).reduce((a, b) => ops.sub(a, b))],
  'another split': [false, (ops, wide) => ops.split(wide, [100, WIDTH, 2 * WIDTH - 100], 1)[1]],
  'another op': [false, (ops, wide, { narrow, bias }) => ops.dense(ops.tanh(wide), narrow, bias)],
};

test.each(Object.keys(READERS))(
  'blocks of columns that %s reads give what TensorFlow gives',
  async (reader) => {
    const [staysInBlocks, read] = READERS[reader];
    const computation = {
      name: 'wide',
      inputs: { x: { type: 'float32', shape: ['rows', WIDTH] } },
      outputs: { y: { shape: ['rows', WIDTH] } },
      forward: ({ ops, inputs, weights }) => ({
        y: read(ops, ops.dense(inputs.x, weights.widen, weights.wideBias), weights),
      }),
    };
    const written = Buffer.from(await toOnnx(inColumnBlocks(computation), weights).serialise());
    expect(written.includes('make_Split')).toBe(true);
    expect(written.includes('make_Concat')).toBe(!staysInBlocks);

    const x = draw(5, WIDTH);
    const [got, wanted] = await Promise.all(
      ['onnx', 'tensorflow'].map(async (runtime) => {
        const session = await openSession(computation, weights, { runtime, threads: 1 });
        const { y } = await session.run({ x }, ['y']).finally(() => session.dispose());
        return [...y.values];
      }),
    );
    expect(got).toEqual(wanted.map((value) => expect.closeTo(value, 5)));
  },
);
