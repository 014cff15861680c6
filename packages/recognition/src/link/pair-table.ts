// The evidence of each pair of voices, worked out when it is first needed, and each voice's likeliest matches.
import { Random, type TaskOptions, groupBy, range, reportProgress } from '@parlance/core';
import type { Model } from '@parlance/models';
import { Background, EXCESS_WARNING, type PlacedVoice } from '../evidence/background.js';
import { largest } from '../evidence/maths.js';
import { LINK_POOLING, type Measures, pairEvidence } from '../evidence/pooling.js';
import { roughScores, sketchOf, sketchTable } from '../evidence/sketch.js';
import type { Voice } from '../evidence/voice.js';

export interface PairTable extends Measures<number> {
  /** For each voice, those whose groups it may join. */
  neighbours: number[][];
}

/** Up to this many voices, every pair is scored. */
const EXACT_VOICES = 1500;
const SHORTLIST = 64;
const NEIGHBOURS = 24;
/** Every voice is scored against the cohort, so a large corpus gets a smaller one. */
const COHORT = { least: 128, most: 600, scores: 1_000_000 };
const STRANGER_PAIRS = 1000;
/** Evidence is kept in 16 bits, in steps of 1/128 nat. 0 stands for a pair that has not been scored. */
const STEPS = 128;
const ZERO = 2 ** 15;

/** Two voices with the same `recording` are two people, and are never neighbours. */
export async function pairTable(
  model: Model,
  voices: readonly Voice[],
  recordings: readonly number[],
  options: TaskOptions & { seed: number },
): Promise<PairTable> {
  const count = voices.length;
  const random = new Random(options.seed, 'cohort');
  const size = Math.max(COHORT.least, Math.min(COHORT.most, Math.floor(COHORT.scores / count)));
  const chosen = random.shuffled(range(count)).slice(0, size);
  const background = new Background(
    model,
    chosen.map((voice) => voices[voice]),
  );
  const placed = new Array<PlacedVoice>(count);
  chosen.forEach((voice, index) => (placed[voice] = background.cohort[index]));
  for (let voice = 0; voice < count; voice++) {
    await reportProgress(options, { task: 'normalising', done: voice, total: count });
    placed[voice] ??= background.place(voices[voice]);
  }

  const together = [...groupBy(range(count), (voice) => recordings[voice]).values()];
  const strangers = together.flatMap((own) =>
    own.slice(1).map((voice, before) => [placed[voice], placed[own[before]]] as const),
  );
  background.checkOn(random.shuffled(strangers).slice(0, STRANGER_PAIRS));
  if (background.excess > 0) options.onWarning?.(EXCESS_WARNING);

  // The system gives memory only to the pages that are written.
  const table = new Uint16Array((count * (count + 1)) / 2);
  const evidence = (one: number, other: number): number => {
    const [high, low] = [Math.max(one, other), Math.min(one, other)];
    const cell = (high * (high + 1)) / 2 + low;
    if (table[cell] === 0) {
      const steps = Math.round(STEPS * pairEvidence(background.llr(placed[low], placed[high]), LINK_POOLING));
      table[cell] = Math.max(1, Math.min(ZERO + steps, 2 * ZERO - 1));
    }
    return (table[cell] - ZERO) / STEPS;
  };

  const sketches =
    count > EXACT_VOICES && model.scorer.sketch
      ? voices.map(({ prepared }) => sketchOf(model, prepared))
      : undefined;
  const allSketches = sketchTable(sketches ?? []);
  const neighbours: number[][] = [];
  for (let voice = 0; voice < count; voice++) {
    await reportProgress(options, { task: 'comparing', done: voice, total: count });
    const shortlist = sketches ? largest(roughScores(sketches[voice], allSketches), SHORTLIST) : range(count);
    const others = shortlist.filter((other) => recordings[other] !== recordings[voice]);
    const best = largest(
      Float32Array.from(others, (other) => evidence(voice, other)),
      NEIGHBOURS,
    );
    neighbours.push(best.map((index) => others[index]));
  }
  return { evidence, information: (voice) => placed[voice].information, neighbours };
}
