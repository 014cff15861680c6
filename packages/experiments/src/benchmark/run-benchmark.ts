// Runs a benchmark into a folder: reads the data, computes what the cache lacks, writes the report and logs it.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, PARLANCE_VERSION, type TaskOptions } from '@parlance/core';
import type { ReportTable } from '@parlance/eval';
import type { InferenceOptions } from '@parlance/models';
import { logReport } from '@parlance/tracking';
import { Cache } from './cache.js';
import { labelOf } from './config-parts.js';
import type { BenchmarkConfig } from './config.js';
import { checkEntries } from './contender.js';
import type { Findings, Job } from './job.js';
import { CACHE_FOLDER, claimFolder, refuseOtherResult } from './output-folder.js';
import { planPan } from './pan/plan.js';
import { REPORT_FILES, writeReport } from './report/write-report.js';
import { planSpeech } from './speech/plan.js';

/** Everything that either kind of benchmark writes besides its report. */
const OUTPUTS = ['scores', 'trials', 'answers', 'answers.jsonl', 'truth.jsonl'];

/** Where and how `runBenchmark` runs. */
export interface BenchmarkOptions extends TaskOptions, Pick<InferenceOptions, 'device' | 'threads'> {
  out: string;
  /** By default, `cache` inside `out`. Benchmarks can share one. */
  cache?: string;
  /** Replace a result that came from other settings, data or models. */
  force?: boolean;
}

/** A benchmark's report and figures, and what it could not run. */
export interface BenchmarkResult {
  /** The path of the HTML page. */
  report: string;
  metrics: Record<string, number>;
  /** The main table. */
  table?: ReportTable;
  /** The models that were left out, each with the reason. */
  notRun: Record<string, string>;
  /** What the cache lacked: texts embedded, heads fitted and trials scored. */
  computed: { texts: number; heads: number; scores: number };
}

/**
 * @example
 * const config = await loadBenchmark('swda', { data: 'swda', only: ['tfidf', 'pangrams'] });
 * const { metrics } = await runBenchmark(config, { out: 'results/swda' });
 */
/** Trains and measures the models of a config, and writes the tables and the page. A second run reuses what is done. */
export async function runBenchmark(
  config: BenchmarkConfig,
  options: BenchmarkOptions,
): Promise<BenchmarkResult> {
  const { out, cache = join(out, CACHE_FOLDER), force, device, threads, ...task } = options;
  await checkEntries(config.models);
  const lock = await claimFolder(out);
  const job: Job = {
    cache: new Cache(cache),
    seed: config.seed,
    compute: { device, threads, precision: config.precision },
    task,
    computed: { texts: 0, heads: 0, scores: 0 },
    opened: [],
  };
  try {
    const findings = await runAndLog(config, { out, force }, job);
    const [table] = findings.sections
      .slice(1)
      .flatMap(({ blocks }) => blocks.flatMap((block) => ('table' in block ? block.table : [])));
    const { metrics, notRun } = findings;
    return { report: join(out, REPORT_FILES.page), metrics, table, notRun, computed: job.computed };
  } finally {
    for (const corpus of job.opened) await corpus.close();
    await lock.release();
  }
}

async function runAndLog(
  config: BenchmarkConfig,
  { out, force }: Pick<BenchmarkOptions, 'out' | 'force'>,
  job: Job,
): Promise<Findings> {
  const { task } = job;
  const settings = JSON.parse(JSON.stringify(config)) as object;
  if (!force) await refuseOtherResult(out, { settings });
  const plan = await (config.kind === 'speech' ? planSpeech(config, job) : planPan(config, job));
  const { corpusHash } = plan;
  if (!force) await refuseOtherResult(out, { corpusHash });

  const record = { kind: 'benchmark', settings, corpusHash } as const;
  await logReport(out, { ...record, status: 'running' }, task);
  try {
    const findings = await plan.run();
    const { sections, metrics, models, notRun, outputs } = findings;
    const warnings = Object.entries(notRun).map(
      ([name, why]) => `${labelOf(config.models, name)} was not run. ${why}`,
    );
    if (Object.keys(models).length === 0) throw new InputError(warnings.join('\n'));
    for (const warning of warnings) task.onWarning?.(warning);
    if (!force) await refuseOtherResult(out, { models });

    for (const name of OUTPUTS) {
      await (name in outputs
        ? outputs[name](join(out, name))
        : rm(join(out, name), { recursive: true, force: true }));
    }
    const subtitle = `Parlance ${PARLANCE_VERSION} · seed ${config.seed} · ${config.precision} · data ${corpusHash.slice(0, 12)}`;
    const results = { settings, corpusHash, models, notRun, metrics };
    await writeReport(out, { title: config.title, subtitle, warnings, sections, results }, task);
    await logReport(
      out,
      { ...record, status: 'finished', summary: metrics, artifacts: Object.values(REPORT_FILES) },
      task,
    );
    return findings;
  } catch (error) {
    await logReport(out, { ...record, status: task.signal?.aborted ? 'stopped' : 'failed' }, task);
    throw error;
  }
}
