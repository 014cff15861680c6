// Expands a sweep's search space: every listed point, times every cell of the grid, times every random sample.
import { InputError, Random } from '@parlance/core';
import { type Distribution, MAX_RUNS, type SweepConfig } from './config.js';

/** Recipe keys, dotted as for --set, and their values. */
export type Assignments = Record<string, unknown>;

const SIGNIFICANT_DIGITS = 4;
const DRAWS_PER_SAMPLE = 20;

type Space = Pick<SweepConfig, 'points' | 'grid' | 'random' | 'seeds'>;

export function expandPoints({ points = [{}], grid, random, seeds }: Space): Assignments[] {
  const listed = new Set(points.flatMap((point) => Object.keys(point)));
  const keys = [...listed, ...Object.keys(grid), ...Object.keys(random?.settings ?? {})];
  const repeated = keys.find((key, at) => keys.indexOf(key) !== at);
  if (repeated)
    throw new InputError(`${repeated} is varied twice. Keep it in one of points, grid and random.`);

  const factors: Assignments[][] = [
    points,
    ...Object.entries(grid).map(([key, values]) => values.map((value) => ({ [key]: value }))),
    random ? drawSamples(random) : [{}],
  ];
  const runs = factors.reduce((product, factor) => product * factor.length, seeds.length);
  if (runs > MAX_RUNS) {
    throw new InputError(`The sweep has ${runs} trials, and the limit is ${MAX_RUNS}. Use random search.`);
  }
  return factors.reduce((sofar, factor) =>
    sofar.flatMap((point) => factor.map((more) => ({ ...point, ...more }))),
  );
}

/** Distinct samples, so fewer than were asked for if the space is small. */
function drawSamples({ samples, seed, settings }: NonNullable<Space['random']>): Assignments[] {
  const distinct = new Map<string, Assignments>();
  for (let attempt = 0; distinct.size < samples && attempt < samples * DRAWS_PER_SAMPLE; attempt++) {
    // A stream for each key, so that adding a key leaves the others' draws alone.
    const entries = Object.entries(settings).map(
      ([key, distribution]) => [key, draw(distribution, new Random(seed, 'sweep', key, attempt))] as const,
    );
    distinct.set(JSON.stringify(entries), Object.fromEntries(entries));
  }
  return [...distinct.values()];
}

function draw({ choice, uniform, logUniform, integer }: Distribution, random: Random): unknown {
  const range = uniform ?? logUniform;
  if (!range) return random.pick(choice ?? []);
  const [low, high] = range;
  const end = integer ? high + 1 : high;
  const value = uniform ? low + (end - low) * random.uniform() : low * (end / low) ** random.uniform();
  const rounded = integer ? Math.floor(value) : Number(value.toPrecision(SIGNIFICANT_DIGITS));
  return Math.min(Math.max(rounded, low), high);
}
