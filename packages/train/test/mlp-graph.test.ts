import { Random, range } from '@parlance/core';
import { expect, test } from 'vitest';
import { sparseRow } from '../src/algebra/products.js';
import { graphTrainer } from '../src/fit/mlp-graph.js';
import { adamSettings, sparseTrainer } from '../src/fit/mlp.js';

test('the ONNX step follows the sparse step, over batches of two sizes', async () => {
  const random = new Random(3);
  const draw = (length: number) => new Float32Array(length).map(() => random.uniform() - 0.5);
  const initial = {
    left: draw(35),
    right: draw(35),
    hiddenBias: draw(5),
    output: draw(5),
    outputBias: draw(1),
  };
  const row = () => sparseRow(draw(7).map((value) => (value < -0.3 ? 0 : value)));
  const examples = range(20).map((index) => ({ left: row(), right: row(), same: index % 3 === 0 }));
  const sparse = sparseTrainer(structuredClone(initial), 0.1, adamSettings(0.01));
  const graph = await graphTrainer(structuredClone(initial), 0.1, adamSettings(0.01), {});
  for (const step of range(30)) {
    const batch = step % 2 ? examples.slice(0, 13) : examples.slice(13);
    expect(await graph.step(batch)).toBeCloseTo(await sparse.step(batch), 5);
  }
  for (const name of ['left', 'right', 'hiddenBias', 'output', 'outputBias'] as const) {
    expect(graph.parameters()[name]).not.toEqual(initial[name]);
    graph
      .parameters()
      [name].forEach((value, index) => expect(value).toBeCloseTo(sparse.parameters()[name][index], 4));
  }
  await graph.dispose?.();
});
