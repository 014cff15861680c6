import { EnvironmentError } from '@parlance/core';
import { compile, loadEngine } from '@parlance/engine';
import { describe, expect, test } from 'vitest';
import { Binding } from '../../../engine/src/tensorflow/native/binding.js';
import { DTYPE } from '../../../engine/src/tensorflow/native/attributes.js';
import { TEST_DEVICE } from '../../../../tools/testing/index.js';
import { explainOutOfMemory } from '../../src/neural/memory.js';

const engine = await loadEngine({ device: TEST_DEVICE, threads: 1 });
const { tf, native, binding } = engine;

describe('running out of memory', () => {
  // Four petabytes, which is more than a process can address.
  const allocate = compile(
    engine,
    (x) => native([x], ({ op, ints }, [value]) => [op('Fill', [ints([2 ** 25, 2 ** 25]), value])])[0],
  );
  const failure = () =>
    Promise.resolve(tf.scalar(1))
      .then(allocate)
      .catch((error) => error);

  test.each([
    [undefined, /ran out of memory\. Set training\.chunkSize/],
    [16, /ran out of memory\. Lower training\.chunkSize from 16/],
  ])('with chunkSize %s names the setting, and the engine goes on working', async (chunkSize, advice) => {
    const error = explainOutOfMemory(await failure(), { training: { chunkSize } });
    expect(error).toBeInstanceOf(EnvironmentError);
    expect(error.message).toMatch(advice);
    expect(tf.add(1, 2).arraySync()).toBe(3);
  });

  test('is not blamed for other errors', () => {
    const error = new Error('Incompatible shapes');
    expect(explainOutOfMemory(error, { training: {} })).toBe(error);
  });
});

test('float arrays go to the card when they are made, and scalars and indices do not', () => {
  // The processor stands in for a card that is there, and a wrong name for one that is not.
  const [present, absent] = ['/device:CPU:0', '/device:GPU:99'].map(
    (card) => new Binding(binding.api, binding.context, card),
  );
  const weight = [[2], DTYPE.float32, Float32Array.of(1, 2)];
  expect([...present.tensorDataSync(present.createTensor(...weight))]).toEqual([1, 2]);
  expect(() => absent.createTensor(...weight)).toThrow(/GPU:99/);
  absent.createTensor([], DTYPE.float32, Float32Array.of(1));
  absent.createTensor([1], DTYPE.int32, Int32Array.of(1));
  expect(absent.getNumOfTensors()).toBe(2);
});

test.runIf(TEST_DEVICE === 'gpu').each(['compiled', 'xla'])(
  'state stays on the card between %s steps',
  (mode) => {
    const step = compile(engine, ({ trained, frozen }) => ({ trained: tf.matMul(trained, frozen), frozen }), {
      mode,
    });
    const first = { trained: tf.ones([8, 8]), frozen: tf.tensor(new Float32Array(64), [8, 8]) };
    const places = [];
    native([...Object.values(first), ...Object.values(step(step(first)))], (_, tensors) => {
      places.push(...tensors.map(({ id }) => binding.deviceOf(id)));
      return [];
    });
    expect(places).toEqual(Array(4).fill(expect.stringContaining('GPU:0')));
  },
);
