// Trains a tiny network of each architecture for over 2,000 steps, and prints its memory on the way.
// Usage: npm run soak [-- ARCHITECTURE]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openCorpus } from '@parlance/data';
import { loadEngine } from '@parlance/engine';
import { loadRecipe, train } from '@parlance/train';
import { TINY_RECIPES, writeTinyCorpus } from '../testing/tiny-training.js';

const STEPS = Number(process.env.PARLANCE_SOAK_STEPS ?? 2500);
const EVERY = STEPS / 10;

const folder = mkdtempSync(join(tmpdir(), 'parlance-soak-'));
await writeTinyCorpus(join(folder, 'corpus.arrow'));
const corpus = await openCorpus(join(folder, 'corpus.arrow'));
const { tf } = await loadEngine({ threads: 1 });
const megabytes = (bytes: number): number => Math.round(bytes / 1e6);

for (const [name, settings] of Object.entries(TINY_RECIPES)) {
  if (process.argv[2] && process.argv[2] !== name) continue;
  const abort = new AbortController();
  const rows: Record<string, number>[] = [];
  await train(await loadRecipe(settings, { set: { 'training.epochs': STEPS } }), {
    ...{ corpus, out: join(folder, name), threads: 1, signal: abort.signal },
    onProgress: ({ task, done: step }) => {
      if (task !== 'training' || step % EVERY !== 0) return;
      globalThis.gc?.();
      const { rss, heapUsed } = process.memoryUsage();
      const tensors = tf.memory().numTensors;
      rows.push({ step, 'resident MB': megabytes(rss), 'heap MB': megabytes(heapUsed), tensors });
      if (step >= STEPS) abort.abort();
    },
  }).catch((error: unknown) => {
    if (!abort.signal.aborted) throw error;
  });
  console.log(name);
  console.table(rows);
}
await corpus.close();
rmSync(folder, { recursive: true });
