// `npm run bench`: times Parlance and its Python peers on the same work, and checks that they agree.
import { cpus } from 'node:os';
import { groupBy, range } from '@parlance/core';
import { DEVICES, fastestPrecision } from '@parlance/engine';
import yargs from 'yargs';
import { hideBin } from 'yargs/helpers';
import { holdContest } from './contest.js';
import type { Job } from './job.js';
import { ROWS, type RowName, type RowResult, TUNED_ROWS, judgeRow } from './rows.js';
import { countOption, luarOptions, runScript, sharedOptions } from './script.js';
import {
  corpusFile,
  documentBatches,
  episodeBatches,
  modelFolder,
  pairBatches,
  simulatedTrials,
  styleVocabulary,
} from './workloads.js';

const ROW_NAMES = Object.keys(ROWS) as RowName[];

const args = await yargs(hideBin(process.argv))
  .scriptName('npm run bench --')
  .options({
    only: {
      choices: ROW_NAMES,
      array: true,
      describe: 'Run only these rows, even where the hardware is slow at them',
    },
    tuned: { type: 'boolean', conflicts: 'only', describe: 'Run only the rows with tuned peers' },
    clock: {
      choices: ['wall', 'cpu'] as const,
      default: 'wall' as const,
      describe: 'Use cpu, with --threads 1, on a machine that is busy',
    },
    repeats: countOption(5, 'Timed rounds'),
    ...sharedOptions,
    device: { choices: DEVICES, default: 'cpu' as const },
    ...luarOptions,
    pairs: countOption(40, 'Pairs in an AdHominem batch'),
    embedder: {
      type: 'string',
      default: 'hf:sentence-transformers/all-MiniLM-L12-v2',
      describe: 'The model that embeds',
    },
    documents: countOption(24, 'Documents embedded in a round'),
    counted: countOption(300, 'Documents counted in a round, if the corpus has enough'),
    trials: countOption(15_000, 'Trials to resample'),
    json: { type: 'boolean', describe: 'Print one JSON value' },
  })
  .version(false)
  .strict()
  .parseAsync();
const { device, threads, python, repeats, clock } = args;
const only = args.tuned ? Object.keys(TUNED_ROWS) : args.only;

function reasonToSkip(name: RowName): string | undefined {
  if (only) return only.includes(name) ? undefined : 'not asked for';
  if (name.endsWith('bf16') && fastestPrecision(device) !== 'bfloat16')
    return 'this processor has no bfloat16 instructions';
  return name === 'embed_fast' && device === 'gpu' ? 'int8 runs on the CPU only' : undefined;
}

async function plan(
  work: Job['work'],
  corpusOf: () => Promise<string>,
): Promise<{ details: Partial<Job>; warmUps: number[]; rounds: number[] }> {
  if (work === 'bootstrap')
    return { details: { trials: simulatedTrials(args.trials) }, warmUps: [], rounds: range(repeats) };
  const corpus = await corpusOf();
  // Every round has a batch that no one has seen, after one for warming up.
  const schedule = { warmUps: [0], rounds: range(repeats).map((round) => round + 1) };
  const count = repeats + 1;
  if (work === 'counting') {
    const batches = await documentBatches(corpus, count, args.counted, 1);
    return { details: { batches, vocabulary: await styleVocabulary(corpus) }, ...schedule };
  }
  if (work === 'embedding') {
    const [first, ...batches] = await documentBatches(corpus, count, args.documents);
    const details = { model: await modelFolder(args.embedder), batches: [first.slice(0, 2), ...batches] };
    return { details, ...schedule };
  }
  const details =
    work === 'luar'
      ? {
          model: await modelFolder(args.backbone),
          tokens: args.tokens,
          batches: await episodeBatches(corpus, count, args.speakers),
        }
      : { batches: await pairBatches(corpus, count, args.pairs) };
  return { details: { ...details, corpus }, ...schedule };
}

function tableOf(rows: Partial<Record<RowName, RowResult>>): string {
  const lines = Object.entries(rows).map(
    ([
      name,
      { speedup, low, high, seconds, compileSeconds, peakMegabytes, peer, difference, matrixProducts, auc },
    ]) => [
      name,
      peer,
      `${speedup.toFixed(2)}× (${low.toFixed(2)} to ${high.toFixed(2)})`,
      `${seconds.parlance.toFixed(2)} / ${seconds.peer.toFixed(2)}`,
      `${compileSeconds.parlance.toFixed(1)} / ${compileSeconds.peer.toFixed(1)}`,
      `${peakMegabytes.parlance} / ${peakMegabytes.peer}`,
      difference.toExponential(1),
      (matrixProducts &&
        `${Math.round(100 * matrixProducts.share)}% of ${Math.round(matrixProducts.gigaflops)} GFLOP/s`) ??
        (auc ? `AUC ${auc.parlance.toFixed(4)} / ${auc.peer.toFixed(4)}` : ''),
    ],
  );
  const table = [
    ['Row', 'Peer', 'Speed-up (range)', 'Seconds', 'Compiling', 'Peak MB', 'Difference', ''],
    ...lines,
  ];
  const widths = table[0].map((_, column) => Math.max(...table.map((cells) => cells[column].length)));
  return table
    .map((cells) =>
      cells
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

await runScript(async (folder) => {
  let corpus: Promise<string> | undefined;
  const rows: Partial<Record<RowName, RowResult>> = {};
  for (const [work, names] of groupBy(
    ROW_NAMES.filter((name) => !reasonToSkip(name)),
    (name) => ROWS[name].work,
  )) {
    const { details, warmUps, rounds } = await plan(work, () => (corpus ??= corpusFile(args.corpus, folder)));
    const job: Job = { work, device, threads, clock, folder, batches: [], ...details };
    const entrants = new Set([
      ...names.map((name) => ROWS[name].ours),
      ...names.flatMap((name) => ROWS[name].peers),
    ]);
    const outcomes = await holdContest(job, [...entrants], { python, warmUps, rounds });
    for (const name of names) rows[name] = judgeRow(name, job, rounds, outcomes);
  }

  const machine = { processor: cpus()[0].model, device, threads, clock };
  const skipped = ROW_NAMES.filter(reasonToSkip).map((name) => [name, reasonToSkip(name)]);
  const speedup = Object.fromEntries(ROW_NAMES.map((name) => [name, rows[name]?.speedup ?? null]));
  if (args.json)
    return console.log(
      JSON.stringify({ speedup, rows, skipped: Object.fromEntries(skipped), repeats, machine }, null, 2),
    );
  console.log(
    `${machine.processor}, ${device}, ${threads} threads, ${repeats} rounds${clock === 'cpu' ? ', processor time' : ''}. Pairs of figures are Parlance / peer.\n`,
  );
  console.log(tableOf(rows));
  if (!only) for (const [name, reason] of skipped) console.log(`${name} was not run: ${reason}.`);
});
