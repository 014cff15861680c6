// Measures the bootstrap on simulated trials: its speed beside scikit-learn's, and how often its intervals cover.
// npx tsx --conditions=parlance-source tools/reference/bootstrap-study.ts speed [PYTHON] | coverage
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range } from '@parlance/core';
import { writeScores } from '@parlance/data';
import { type Interval, evaluateScores } from '@parlance/eval';
import { TRUE_AUC, TRUE_EER, simulatedTrials } from '../../packages/eval/test/simulation.js';

const METHODS = ['speakers', 'trials'] as const;
const CORPORA = 500;

async function speed(python = 'python3'): Promise<void> {
  const trials = simulatedTrials({ speakers: 750 }).map((trial) => ({ ...trial, llr: undefined }));
  for (const method of METHODS) {
    const start = process.cpuUsage();
    const { low, high } = evaluateScores(trials, { method }).levels[0].aucInterval!;
    const { user, system } = process.cpuUsage(start);
    console.log(
      `Parlance, ${method}: ${((user + system) / 1e6).toFixed(3)} s of CPU, AUC ${low.toFixed(4)} to ${high.toFixed(4)}`,
    );
  }
  const folder = mkdtempSync(join(tmpdir(), 'parlance-'));
  await writeScores(join(folder, 'scores.csv'), trials);
  execFileSync(python, ['tools/reference/bootstrap_peer.py', join(folder, 'scores.csv')], {
    stdio: 'inherit',
  });
  rmSync(folder, { recursive: true });
}

function coverage(): void {
  const covers = (interval: Interval | undefined, value: number): boolean =>
    !!interval && interval.low <= value && value <= interval.high;
  const rows = [
    [10, 0.4],
    [30, 0.4],
    [100, 0.4],
    [100, 0],
  ].flatMap(([speakers, clustering]) =>
    METHODS.map((method) => {
      const results = range(CORPORA).map(
        (seed) => evaluateScores(simulatedTrials({ speakers, clustering, seed }), { method, seed }).levels[0],
      );
      const auc = results.filter(({ aucInterval }) => covers(aucInterval, TRUE_AUC)).length / CORPORA;
      const eer = results.filter(({ eerInterval }) => covers(eerInterval, TRUE_EER)).length / CORPORA;
      return { speakers, clustering, method, auc, eer };
    }),
  );
  console.table(rows);
}

if (process.argv[2] === 'coverage') coverage();
else await speed(process.argv[3]);
