import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readScores, readTrials } from '@parlance/data';
import { auc } from '@parlance/eval';
import { beforeAll, describe, expect, test } from 'vitest';
import { cliJson, runCli, scratchFolder } from '../../../tools/testing/index.js';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';
import { writeInventedFisher } from '../../../tools/testing/invented-layouts.js';
import { writeTinyRecipe } from '../../../tools/testing/tiny-training.js';
import type { BenchmarkResult } from '../src/index.js';

const folder = scratchFolder();
const out = join(folder, 'out');
const env = { HF_HUB_OFFLINE: '1', HF_HUB_CACHE: join(folder, 'empty') };
const read = (name: string) => readFileSync(join(out, name), 'utf8');

const TINY = [
  'statistics.resamples=50',
  'statistics.method=paper',
  'head.epochs=5',
  'length={utterances: [4], ends: 6, styles: [ldc]}',
  'models.adhominem.trainOn=ldc',
  'models.adhominem.set={training.epochs: 2, encoder: {minTokens: 0, wordSize: 4, wordHidden: 4, windowHidden: 4, vectorSize: 4, characterFilters: 2}}',
  `models.pretrain-ldc.recipe=${join(folder, 'luar.yaml')}`,
];

describe('the Fisher config, on an invented corpus in its layout', () => {
  let command: string[];
  let result: BenchmarkResult;
  let tables: Record<string, { columns: string[]; rows: { group?: string; cells: unknown[] }[] }>;

  beforeAll(async () => {
    const parts = await writeInventedFisher(
      join(folder, 'fisher'),
      inventedCorpus({ speakers: 48, calls: 4 }),
    );
    await writeTinyRecipe(join(folder, 'luar.yaml'), 'luar', { epochs: 1 });
    command = ['benchmark', 'fisher', '--out', out, '--threads', '1', '--skip', 'pretrain-bbn'];
    command.push(
      ...parts.flatMap((part) => ['--data', part]),
      ...TINY.flatMap((setting) => ['--set', setting]),
    );
    result = await cliJson<BenchmarkResult>(command, { env });
    const stored = JSON.parse(read('results.json')) as {
      tables: ({ name: string } & (typeof tables)[string])[];
    };
    tables = Object.fromEntries(stored.tables.map((table) => [table.name, table]));
  });

  test("gives the paper's tables, and says which rows it could not run", () => {
    const labels = (name: string) => tables[name].rows.map(({ cells }) => cells[0]);
    expect(labels('out-of-the-box-auc')).toEqual(['TF-IDF', 'PANgrams', 'AdHominem']);
    expect(tables['out-of-the-box-eer'].columns.slice(1)).toEqual(
      ['BBN', 'LDC', 'NormLDC'].flatMap((style) =>
        ['base', 'hard', 'harder'].map((level) => `${style}: ${level}`),
      ),
    );
    expect(tables['fine-tuning-normldc-auc'].columns).toHaveLength(1 + 3 * 3);
    expect(labels('pre-training-auc')).toEqual(['PreTrain-LDC', 'PreTrain-LDC']);
    expect(tables['length-ldc-auc'].columns.slice(1, 3)).toEqual(['base: 4', 'base: all']);
    expect(tables['position-ldc-auc'].columns.slice(1, 3)).toEqual(['base: first 6', 'base: last 6']);
    expect(tables['out-of-the-box-auc-best-two'].columns).toContain('p (Wilcoxon)');
    expect(Object.keys(result.notRun)).toEqual(['sbert', 'cisr', 'luar', 'luarnorm']);
    expect(read('report.html')).toContain('LUARnorm was not run. It needs LUAR trained on normalised Reddit');
  });

  test('finds more shared nouns where the topic is shared', () => {
    const [base, hard] = tables.trials.rows.map(({ cells }) => (cells.at(-1) as { value: number }).value);
    expect(hard).toBeGreaterThan(2 * base);
  });

  test('scores the same trials in every style, and reports the AUC of those scores', async () => {
    const trials = await readTrials(join(out, 'trials', 'test.csv'));
    for (const style of ['bbn', 'ldc', 'normldc']) {
      const scores = await readScores(join(out, 'scores', 'tfidf', `${style}.csv`));
      expect(scores).toMatchObject(trials);
      const hard = scores.filter(({ level }) => level === 'hard');
      const expected = auc(
        hard.map(({ score }) => score),
        hard.map(({ same }) => same!),
      );
      expect(result.metrics[`tfidf/${style}/hard/auc`]).toBeCloseTo(expected, 12);
    }
  });

  test('writes a page that needs nothing else, and a run record for MLflow', () => {
    expect(read('report.html')).not.toMatch(/<script|<link|\bsrc=/);
    expect(readdirSync(join(out, 'figures'))).toEqual(
      expect.arrayContaining([
        'roc-ldc.svg',
        'det-ldc.svg',
        'scores-ldc.svg',
        'length-ldc.svg',
        'fine-tuning-ldc.svg',
        'training.svg',
      ]),
    );
    expect(read('tables.tex')).toContain('\\textbf{');
    expect(JSON.parse(read('run.json'))).toMatchObject({
      kind: 'benchmark',
      status: 'finished',
      summary: result.metrics,
      artifacts: ['report.html', 'tables.md', 'tables.tex', 'results.json'],
    });
  });

  test('a repeat computes nothing and gives the same tables', async () => {
    const before = read('tables.md');
    const again = await cliJson<BenchmarkResult>(command, { env });
    expect(result.computed.heads).toBe(3 * 3 * 3);
    expect(again.computed).toEqual({ texts: 0, heads: 0, scores: 0 });
    expect(read('tables.md')).toBe(before);
  });

  test('other settings do not replace the result without --force', async () => {
    const before = read('results.json');
    const { code, stderr } = await runCli([...command, '--set', 'seed=1'], { env });
    expect([code, stderr]).toEqual([2, expect.stringContaining('seed was 0 and is now 1')]);
    expect(read('results.json')).toBe(before);
  });
});
