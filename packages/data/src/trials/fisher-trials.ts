// The speech paper's own split and trials, drawn again from Fisher's tables.
import { range } from '@parlance/core';
import { mersenne } from 'pure-rand/generator/mersenne';
import type { Split } from '../document.js';
import { withSources } from '../files/walk.js';
import { FISHER_TABLES, readFisherTables } from '../readers/fisher-tables.js';
import type { Trial } from '../trial.js';
import { paperTrials } from './paper-protocol.js';
import type { TrialLists } from './trial-lists.js';

const PAPER_SEED = 1;

/**
 * A quarter of the speakers for test, a quarter of the rest for dev, then the paper's greedy trials.
 * Some name sides that have no transcript: pass them through `keepKnownTrials`.
 */
export async function drawFisherTrials(folders: readonly string[]): Promise<TrialLists> {
  const speakers = await withSources(folders, {}, (sources) =>
    readFisherTables(
      sources.filter(({ name }) => FISHER_TABLES.test(name)),
      folders.join(', '),
    ),
  );
  const [test, others] = drawQuarter(speakers);
  const [dev, train] = drawQuarter(others);
  const trialsOf = (own: typeof speakers, split: Split): Trial[] =>
    paperTrials(
      own.flat().filter(({ flaw }) => !flaw),
      split,
      PAPER_SEED,
    );
  return { train: trialsOf(train, 'train'), dev: trialsOf(dev, 'dev'), test: trialsOf(test, 'test') };
}

/** As pandas' `sample(frac=0.25)`: the drawn rows in drawn order, and the rest in their own. */
export function drawQuarter<Row>(rows: readonly Row[]): [drawn: Row[], rest: Row[]] {
  // Python rounds a half to the even side.
  const size = Math.round(rows.length / 4) - (rows.length % 8 === 2 ? 1 : 0);
  const drawn = new Set(numpyPermutation(rows.length, PAPER_SEED).slice(0, size));
  return [[...drawn].map((index) => rows[index]), rows.filter((_, index) => !drawn.has(index))];
}

/** `numpy.random.RandomState(seed).permutation(length)`: a Fisher-Yates shuffle that draws by masked rejection. */
function numpyPermutation(length: number, seed: number): number[] {
  const generator = mersenne(seed);
  const order = range(length);
  for (let last = length - 1; last > 0; last--) {
    const mask = -1 >>> Math.clz32(last);
    let other: number;
    do other = generator.next() & mask;
    while (other > last);
    [order[last], order[other]] = [order[other], order[last]];
  }
  return order;
}
