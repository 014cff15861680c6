// Draws ways to group the voices into people, each as often as it is probable (Gibbs sampling; Neal 2000,
// algorithm 3). The prior is the Chinese restaurant process, whose one parameter is drawn too, so that the number
// of people comes from the corpus. The likelihood is the pooled evidence of each group.
import { Random, type TaskOptions, range, reportProgress, sum } from '@parlance/core';
import { LINK_POOLING, MAX_POOLED, type Pool, joinPools, poolOf, poolRatio } from '../evidence/pooling.js';
import type { Constraints } from './constraints.js';
import type { PairTable } from './pair-table.js';

export const SAMPLING = { chains: 6, warmUp: 30, sweeps: 40, every: 2 };
/** A large corpus gets fewer chains, down to two. */
const CHAIN_VOICES = 20_000;

interface Group {
  /** In the order of the chain's ranks. The first `MAX_POOLED` speak for the group. */
  members: number[];
  pool: Pool;
  /** Its `poolRatio`. */
  ratio: number;
  /** The last step at which the group was considered or ruled out. */
  seen: number;
}

/** In each sample, the voices of one person have the same number. */
export async function samplePartitions(
  pairs: PairTable,
  constraints: Constraints,
  options: TaskOptions & { seed: number },
): Promise<Int32Array[]> {
  const { warmUp, sweeps, every } = SAMPLING;
  const count = constraints.names.length;
  const chains = Math.max(2, Math.min(SAMPLING.chains, Math.round(CHAIN_VOICES / count)));
  const samples: Int32Array[] = [];
  for (const index of range(chains)) {
    const chain = new Chain(pairs, constraints, new Random(options.seed, 'link', index));
    for (let sweep = -warmUp; sweep < sweeps; sweep++) {
      const done = index * (warmUp + sweeps) + warmUp + sweep;
      await reportProgress(options, { task: 'grouping', done, total: chains * (warmUp + sweeps) });
      chain.sweep();
      if (sweep >= 0 && sweep % every === 0) samples.push(chain.labels());
    }
  }
  return samples;
}

class Chain {
  readonly #groupOf: Group[];
  readonly #ranks: number[];
  readonly #concentrations: Concentration[];
  #concentration: number;
  #step = 0;

  constructor(
    private readonly pairs: PairTable,
    private readonly constraints: Constraints,
    private readonly random: Random,
  ) {
    const { names } = constraints;
    const voices = range(names.length);
    this.#ranks = random.shuffled(voices);
    this.#concentrations = concentrationGrid(voices.length);
    this.#concentration = usualConcentration(voices.length);
    this.#groupOf = new Array<Group>(voices.length);
    const named = new Map<string | undefined, Group>();
    for (const voice of voices) {
      const group = named.get(names[voice]) ?? emptyGroup();
      if (names[voice] !== undefined) named.set(names[voice], group);
      this.#add(voice, group);
    }
  }

  labels(): Int32Array {
    return Int32Array.from(this.#groupOf, ({ members }) => members[0]);
  }

  sweep(): void {
    for (const voice of this.#ranks) if (this.constraints.names[voice] === undefined) this.#move(voice);
    const people = new Set(this.#groupOf).size;
    const weights = this.#concentrations.map(({ value, logWeight }) => logWeight + people * Math.log(value));
    this.#concentration = this.#concentrations[draw(weights, this.random)].value;
  }

  #move(voice: number): void {
    const former = this.#groupOf[voice];
    const place = former.members.indexOf(voice);
    former.members.splice(place, 1);
    if (place < MAX_POOLED) this.#weigh(former);

    const step = ++this.#step;
    for (const mate of this.constraints.apart[voice]) if (mate !== voice) this.#groupOf[mate].seen = step;
    const alone = poolOf([voice], this.pairs);
    const choices = [emptyGroup()];
    const weights = [Math.log(this.#concentration)];
    for (const neighbour of [voice, ...this.pairs.neighbours[voice]]) {
      const group = this.#groupOf[neighbour];
      if (group.seen === step || group.members.length === 0) continue;
      group.seen = step;
      let across = 0;
      for (let index = 0; index < group.pool.size; index++)
        across += this.pairs.evidence(voice, group.members[index]);
      const gain = poolRatio(joinPools(group.pool, alone, across), LINK_POOLING) - group.ratio;
      choices.push(group);
      weights.push(Math.log(group.members.length) + gain);
    }
    this.#add(voice, choices[draw(weights, this.random)]);
  }

  #add(voice: number, group: Group): void {
    const after = group.members.findIndex((member) => this.#ranks[member] > this.#ranks[voice]);
    const place = after < 0 ? group.members.length : after;
    group.members.splice(place, 0, voice);
    this.#groupOf[voice] = group;
    if (place < MAX_POOLED) this.#weigh(group);
  }

  #weigh(group: Group): void {
    group.pool = poolOf(group.members.slice(0, MAX_POOLED), this.pairs);
    group.ratio = poolRatio(group.pool, LINK_POOLING);
  }
}

function emptyGroup(): Group {
  return { members: [], pool: { size: 0, evidence: 0, information: 0 }, ratio: 0, seen: 0 };
}

/** How readily a voice is someone new. Two voices are one person with the prior probability 1 / (1 + value). */
interface Concentration {
  value: number;
  /** Its log prior, and the part of its log-likelihood that does not depend on the grouping. */
  logWeight: number;
}

/** The standard deviation of the concentration's logarithm under its prior. */
const PRIOR_SPREAD = 1.5;

function usualConcentration(voices: number): number {
  return 4 + voices / 4;
}

function concentrationGrid(voices: number): Concentration[] {
  return range(201).map((index) => {
    const deviations = (index - 100) / 20;
    const value = usualConcentration(voices) * Math.exp(PRIOR_SPREAD * deviations);
    return {
      value,
      logWeight: -(deviations ** 2) / 2 - sum(range(voices).map((before) => Math.log(value + before))),
    };
  });
}

/** An index, with probability in proportion to the exponential of its weight. */
function draw(logWeights: readonly number[], random: Random): number {
  const top = Math.max(...logWeights);
  const weights = logWeights.map((weight) => Math.exp(weight - top));
  let left = random.uniform() * sum(weights);
  const index = weights.findIndex((weight) => (left -= weight) < 0);
  return index < 0 ? logWeights.indexOf(top) : index;
}
