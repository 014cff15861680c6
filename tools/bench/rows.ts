// The benchmark's rows: who meets whom on which work, and how closely they must agree.
import { ParlanceError, sum } from '@parlance/core';
import { auc } from '@parlance/eval';
import { type Entrant, type Outcome, largestDifference } from './contest.js';
import type { Job } from './job.js';

interface Row {
  work: Job['work'];
  ours: Entrant;
  /** The fastest of these is the peer. */
  peers: readonly Entrant[];
  /** Relative for a loss and a gradient's norm; otherwise absolute. */
  tolerance: number;
}

/** The headline: peers that a skilled user would write, at the same precision. */
export const TUNED_ROWS = {
  luar_tuned: {
    work: 'luar',
    ours: 'parlance float32',
    peers: ['tuned float32', 'compiled float32'],
    tolerance: 2e-3,
  },
  adhominem_tuned: { work: 'adhominem', ours: 'parlance float32', peers: ['tuned float32'], tolerance: 2e-3 },
  embed_tuned: {
    work: 'embedding',
    ours: 'parlance float32',
    peers: ['tuned float32', 'onnx float32'],
    tolerance: 1e-4,
  },
  counting: { work: 'counting', ours: 'parlance float32', peers: ['tuned float32'], tolerance: 0 },
} as const satisfies Record<string, Row>;

export const ROWS = {
  ...TUNED_ROWS,
  luar_fp32: { work: 'luar', ours: 'parlance float32', peers: ['peer float32'], tolerance: 2e-3 },
  luar_bf16: { work: 'luar', ours: 'parlance bfloat16', peers: ['peer float32'], tolerance: 0.1 },
  luar_both_bf16: { work: 'luar', ours: 'parlance bfloat16', peers: ['peer bfloat16'], tolerance: 0.1 },
  adhominem: { work: 'adhominem', ours: 'parlance float32', peers: ['peer float32'], tolerance: 2e-3 },
  embed_fp32: { work: 'embedding', ours: 'parlance float32', peers: ['peer float32'], tolerance: 1e-4 },
  embed_fast: { work: 'embedding', ours: 'parlance int8', peers: ['peer float32'], tolerance: 0.05 },
  // The two draw different resamples, so their intervals agree only as far as chance allows.
  bootstrap: { work: 'bootstrap', ours: 'parlance float32', peers: ['peer float32'], tolerance: 0.005 },
} as const satisfies Record<string, Row>;

export type RowName = keyof typeof ROWS;

export interface RowResult {
  /** The median, least and greatest ratio of the peer's time to Parlance's over the rounds. */
  speedup: number;
  low: number;
  high: number;
  seconds: { parlance: number; peer: number };
  /** For all the batches of the run. It is not part of `seconds`. */
  compileSeconds: { parlance: number; peer: number };
  peakMegabytes: { parlance: number; peer: number };
  /** The peer that was fastest, and the seconds of each one that took part. */
  peer: Entrant;
  peers: Partial<Record<Entrant, number>>;
  difference: number;
  /** Training in float32: the step's matrix products a second, as a share of what one large product reaches. */
  matrixProducts?: { share: number; gigaflops: number };
  /** Embedding: the AUC of the cosine over all pairs of the embedded documents. */
  auc?: { parlance: number; peer: number };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Throws if the two did not compute the same thing. */
export function judgeRow(
  name: RowName,
  job: Job,
  rounds: number[],
  outcomes: Map<Entrant, Outcome>,
): RowResult {
  const row: Row = ROWS[name];
  const secondsOf = (entrant: Entrant): number => median(outcomes.get(entrant)!.seconds);
  const ours = outcomes.get(row.ours)!;
  const ratiosTo = (entrant: Entrant): number[] =>
    outcomes.get(entrant)!.seconds.map((seconds, round) => seconds / ours.seconds[round]);
  // Rounds differ in size, so the peer with the least median time need not be the hardest to beat.
  const peers = row.peers
    .filter((entrant) => outcomes.has(entrant))
    .sort((a, b) => median(ratiosTo(a)) - median(ratiosTo(b)));
  const peer = outcomes.get(peers[0])!;
  const difference = Math.max(
    ...peers.map((entrant) =>
      largestDifference(ours.results, outcomes.get(entrant)!.results, ours.products !== null),
    ),
  );
  if (!(difference <= row.tolerance)) {
    throw new ParlanceError(
      `${name}: Parlance and its peer differ by ${difference}, and ${row.tolerance} is allowed.`,
    );
  }
  const both = (measure: (outcome: Outcome) => number): RowResult['seconds'] => ({
    parlance: measure(ours),
    peer: measure(peer),
  });
  const ratios = ratiosTo(peers[0]);
  const products = row.ours === 'parlance float32' ? ours.products : null;
  const speakers = job.batches.flat().map(({ speaker }) => speaker);
  const hasBothLabels = new Set(speakers).size > 1 && new Set(speakers).size < speakers.length;
  return {
    speedup: median(ratios),
    low: Math.min(...ratios),
    high: Math.max(...ratios),
    seconds: both(({ seconds }) => median(seconds)),
    compileSeconds: both(({ compileSeconds }) => compileSeconds),
    peer: peers[0],
    peers: Object.fromEntries(peers.map((entrant) => [entrant, secondsOf(entrant)])),
    peakMegabytes: both(({ peakBytes }) => Math.round(peakBytes / 1e6)),
    difference,
    ...(products && {
      matrixProducts: {
        share:
          median(rounds.map((batch, round) => products.operations[batch] / ours.seconds[round])) /
          products.rate,
        gigaflops: products.rate / 1e9,
      },
    }),
    ...(row.work === 'embedding' &&
      hasBothLabels && { auc: both(({ results }) => aucOfAllPairs(results, speakers)) }),
  };
}

function aucOfAllPairs(vectors: number[][], speakers: string[]): number {
  const dot = (a: number[], b: number[]): number => sum(a.map((value, index) => value * b[index]));
  const norms = vectors.map((vector) => Math.sqrt(dot(vector, vector)));
  const pairs = vectors.flatMap((_, one) => vectors.slice(0, one).map((_, other) => [one, other]));
  return auc(
    pairs.map(([one, other]) => dot(vectors[one], vectors[other]) / norms[one] / norms[other]),
    pairs.map(([one, other]) => speakers[one] === speakers[other]),
  );
}
