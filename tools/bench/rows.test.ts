import { expect, test } from 'vitest';
import type { Entrant, Outcome } from './contest.js';
import type { Job } from './job.js';
import { judgeRow } from './rows.js';

test('a speed-up is against the peer that comes closest round by round', () => {
  const outcome = (seconds: number[]): Outcome => ({
    seconds,
    compileSeconds: 0,
    peakBytes: 0,
    results: [[1]],
    products: null,
  });
  const outcomes = new Map<Entrant, Outcome>([
    ['parlance float32', outcome([4, 2, 1])],
    ['tuned float32', outcome([8, 3, 2])],
    ['onnx float32', outcome([5, 4, 1.5])],
  ]);
  const job: Job = { work: 'embedding', device: 'cpu', threads: 1, folder: '', batches: [] };
  const row = judgeRow('embed_tuned', job, [1, 2, 3], outcomes);
  expect(row).toMatchObject({ peer: 'onnx float32', speedup: 1.5, low: 1.25, high: 2 });
});
