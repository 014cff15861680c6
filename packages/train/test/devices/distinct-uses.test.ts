import { expect, test } from 'vitest';
import { TEST_DEVICE } from '../../../../tools/testing/index.js';
import { assembleTiny } from './tiny-steps.js';

const set = { 'encoder.windowLength': 40, 'encoder.hopLength': 30, 'encoder.dropout.lstm': 0.5 };

test("reading each distinct use of a word once changes nothing in AdHominem's step, dropout included", async () => {
  const stepWith = async (choose) => {
    const training = { mode: 'compiled', precision: 'float32' };
    const { sampler, preparer, trainer } = await assembleTiny('adhominem', training, {
      set,
      device: TEST_DEVICE,
    });
    const batch = await preparer.prepare(sampler.epoch(0).batches[0], 1);
    const { loss } = await trainer.step(
      { ...batch, chunks: batch.chunks.map(choose) },
      { step: 1, rate: 0.01, seed: 1 },
    );
    const moments = Object.entries(trainer.save()).filter(([name]) => name.startsWith('firstMoments/'));
    trainer.dispose();
    return [loss, ...moments.flatMap(([, { values }]) => [...values])];
  };
  const distinct = await stepWith((inputs) => {
    expect(inputs.useWords.shape[0]).toBeLessThan(inputs.tokens.values.length);
    return inputs;
  });
  const plain = await stepWith((inputs) =>
    Object.fromEntries(Object.entries(inputs).filter(([name]) => !name.startsWith('use'))),
  );
  expect(distinct).toEqual(plain.map((value) => expect.closeTo(value, 5)));
});
