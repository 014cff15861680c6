import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TEST_DEVICE, scratchFolder } from '../../../../tools/testing/index.js';
import { NETWORKS, takeSteps } from './tiny-steps.js';

// XLA leaves a file for each program that it compiles, which shows that it really ran.
const dumps = scratchFolder();
process.env.XLA_FLAGS = `--xla_dump_to=${dumps} --xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes --xla_cpu_parallel_codegen_split_count=1`;
const programCount = () =>
  readdirSync(dumps).filter((name) => name.endsWith('before_optimizations.txt')).length;

test.each(NETWORKS)('the %s step under XLA equals the plain one, dropout included', async (network) => {
  const run = (mode) => takeSteps(network, { mode, precision: 'float32' }, { steps: 2, device: TEST_DEVICE });
  const before = programCount();
  const plain = await run('compiled');
  expect(programCount()).toBe(before);
  const xla = await run('xla');
  // The fused LSTM has no XLA form, so AdHominem is compiled in the stretches between its LSTMs.
  if (network === 'luar') expect(programCount() - before).toBe(1);
  else expect(programCount() - before).toBeGreaterThan(1);

  plain.results.forEach((result, step) => {
    for (const [name, value] of Object.entries(result))
      expect(xla.results[step][name] / value, name).toBeCloseTo(1, 3);
  });
  // The first moments are sums of gradients. The weights would not do: Adam magnifies rounding where a gradient is zero.
  for (const name of Object.keys(plain.state).filter((name) => name.startsWith('firstMoments/'))) {
    const errors = plain.state[name].values.map((value, index) =>
      Math.abs(value - xla.state[name].values[index]),
    );
    expect(Math.max(...errors), name).toBeLessThan(1e-4);
  }
});
