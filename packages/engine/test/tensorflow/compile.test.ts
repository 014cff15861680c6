import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { EXECUTION_MODES, compile, createOps, loadEngine } from '@parlance/engine';
import { describe, expect, test } from 'vitest';
import { TEST_DEVICE, scratchFolder } from '../../../../tools/testing/index.js';

const engine = await loadEngine({ device: TEST_DEVICE, threads: 1 });
const { tf, binding } = engine;
const folder = scratchFolder();

describe.each(EXECUTION_MODES)('%s', (mode) => {
  test('follows a change of shape', () => {
    const average = compile(engine, ({ x }) => ({ y: tf.div(tf.sum(x), x.size) }), { mode });
    expect(average({ x: tf.tensor([1, 3]) }).y.arraySync()).toBe(2);
    expect(average({ x: tf.tensor([1, 3, 8, 8]) }).y.arraySync()).toBe(5);
  });

  test('keeps apart inputs that shared their data when traced', () => {
    const subtract = compile(engine, ({ a, b }) => tf.sub(a, b), { mode });
    const one = tf.scalar(1);
    expect(subtract({ a: one, b: one }).arraySync()).toBe(0);
    expect(subtract({ a: tf.scalar(5), b: one }).arraySync()).toBe(4);
  });

  test('an outside tensor that is first used in a trace still works afterwards', () => {
    const outside = tf.tensor(new Float32Array(1000).fill(2));
    expect(compile(engine, (x) => tf.sum(tf.mul(x, outside)), { mode })(tf.scalar(3)).arraySync()).toBe(6000);
    expect(tf.sum(outside).arraySync()).toBe(2000);
  });

  test('random values follow the seed that is passed in', () => {
    const draw = compile(engine, (seed) => createOps(engine).uniform([4], seed), { mode });
    const [first, second, again] = [1, 2, 1].map((step) =>
      draw(tf.tensor([7, step], [2], 'int32')).arraySync(),
    );
    expect(again).toEqual(first);
    expect(second).not.toEqual(first);
  });

  test('leaks no native tensor', () => {
    const before = binding.getNumOfTensors();
    const ops = createOps(engine);
    const body = ({ x }) => ({
      same: x,
      y: tf.grad((x) => tf.sum(ops.lstm(x, tf.ones([3, 4]), tf.ones([4]))))(x),
    });
    const step = compile(engine, body, { mode });
    for (let round = 0; round < 3; round++) {
      const x = tf.ones([2, 2, 2]);
      tf.dispose([step({ x }), x]);
    }
    step.dispose();
    expect(binding.getNumOfTensors()).toBe(before);
  });
});

test('reading a value inside a trace is an error, and the engine goes on working', () => {
  expect(() => compile(engine, (x) => tf.scalar(x.dataSync()[0]))(tf.scalar(1))).toThrow(
    /inside a compiled function/,
  );
  expect(tf.add(1, 2).arraySync()).toBe(3);
});

test('a second engine with other settings is refused', async () => {
  await expect(loadEngine({ device: TEST_DEVICE, threads: 3 })).rejects.toThrow(/another process/);
});

test("a later process finds XLA's program on disk, and compiles nothing", () => {
  const script = `import { compile, loadEngine } from '@parlance/engine';
    const engine = await loadEngine({ device: '${TEST_DEVICE}', threads: 1 });
    console.log(compile(engine, (x) => engine.tf.sum(x), { mode: 'xla' })(engine.tf.ones([9])).arraySync());`;
  const compiles = (dumps) => {
    const env = {
      ...process.env,
      TF_XLA_FLAGS: `--tf_xla_persistent_cache_directory=${join(folder, 'programs')}`,
      XLA_FLAGS: `--xla_dump_to=${join(folder, dumps)}`,
    };
    const args = ['--input-type=module', '--eval', script];
    expect(Number(execFileSync(process.execPath, args, { env, encoding: 'utf8' }))).toBe(9);
    return existsSync(join(folder, dumps));
  };
  expect(['first', 'second'].map(compiles)).toEqual([true, false]);
});
