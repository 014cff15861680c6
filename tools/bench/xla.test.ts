import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { writeCorpus } from '@parlance/data';
import { expect, test } from 'vitest';
import { PYTHON, scratchFolder } from '../testing/index.js';
import { inventedCorpus } from '../testing/invented-corpus.js';

const corpus = join(scratchFolder(), 'corpus.arrow');

test.skipIf(!PYTHON)("JAX replays the step's XLA program to TensorFlow's loss, with its flags", async () => {
  await writeCorpus(corpus, inventedCorpus({ speakers: 8 }));
  const backbone = 'packages/models/test/transformer/checkpoints/sbert';
  const options = [
    '--corpus',
    corpus,
    '--backbone',
    backbone,
    '--speakers=2',
    '--tokens=8',
    '--repeats=1',
    '--no-peer',
  ];
  const { losses, flags } = JSON.parse(
    execFileSync('npm', ['run', '--silent', 'bench:xla', '--', ...options], { encoding: 'utf8' }),
  );
  expect(flags).toEqual(['--xla_gpu_deterministic_ops=true']);
  const { replay, tensorflow } = losses['with dropout'];
  expect(replay / tensorflow).toBeCloseTo(1, 3);
});
