import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeCorpus } from '@parlance/data';
import { expect, test } from 'vitest';
import { PYTHON, scratchFolder } from '../testing/index.js';
import { inventedCorpus } from '../testing/invented-corpus.js';

const folder = scratchFolder();
const [corpus, out] = [join(folder, 'corpus.arrow'), join(folder, 'out')];

const PRINT_PROGRAM = `
import sys
from bench.xla_program import module_of, xla_client
print(xla_client.XlaComputation(module_of(sys.stdin.buffer.read())).as_hlo_text())`;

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
    `--out=${out}`,
  ];
  const { losses, flags } = JSON.parse(
    execFileSync('npm', ['run', '--silent', 'bench:xla', '--', ...options], { encoding: 'utf8' }),
  );
  expect(flags).toEqual(['--xla_gpu_deterministic_ops=true']);
  const { replay, tensorflow } = losses['with dropout'];
  expect(replay / tensorflow).toBeCloseTo(1, 3);

  // A card would make any other product in TF32, which a real run never does.
  const input = readFileSync(join(out, 'step.hlo.pb'));
  const program = execFileSync(PYTHON, ['-c', PRINT_PROGRAM], { cwd: 'tools', input, maxBuffer: 1e8 });
  const products = String(program).match(/ dot\(.*/g) ?? [];
  expect(products.length).toBeGreaterThan(10);
  expect(products.filter((line) => !line.includes('operand_precision={highest,highest}'))).toEqual([]);
});
