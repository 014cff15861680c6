// The loss that the phrase network is trained on, and its gradient. Texts hold a few thousand runs out of millions, so
// their cosines are worked out here from the runs that they share, and not by the engine's dense products.
import { mean, range, sigmoid, softplus, sum } from '@parlance/core';
import {
  type ByRole,
  CENTRED_UNIT,
  COSINE_FLOOR,
  INPUTS,
  type PhraseNetwork,
  ROLES,
  weighRuns,
} from '@parlance/models/internal';

export const PAIR_KINDS = ['same', 'strangers', 'partners'] as const;
type PairKind = (typeof PAIR_KINDS)[number];
type Pairs = PhraseBatch['pairs'];

/** A fixed logistic model, on scores in strangers' standard deviations. A negative weight marks the pairs that should score low. */
interface Judge {
  overlap: number;
  counted: number;
  bias: number;
  weights: Record<PairKind, number>;
}

/** The habits are judged beside the counting model, so that they learn what it lacks, and also alone. */
const JUDGES: ByRole<Judge[]> = {
  habit: [
    { overlap: 0.6, counted: 1, bias: -1.7, weights: { same: 1, strangers: -1, partners: -0.04 } },
    { overlap: 1.5, counted: 0, bias: -1.6, weights: { same: 0.7, strangers: -0.7, partners: -0.03 } },
  ],
  subject: [
    { overlap: 1.3, counted: 0, bias: -2.3, weights: { same: -0.25, strangers: -0.25, partners: 0.5 } },
  ],
};

interface Overlaps {
  overlaps: number[];
  /** From the loss's slopes in the overlaps to those in the cosines. */
  back: (slopes: readonly number[]) => number[];
}

export interface PhraseBatch {
  /** For each text, its runs' ids and their [runs, INPUTS]. */
  texts: readonly { ids: Int32Array; inputs: Float32Array }[];
  /** `counted` is the counting model's score. Some pairs must be strangers. */
  pairs: readonly { left: number; right: number; kind: PairKind; counted: number }[];
}

export function lossAndGradient(
  network: PhraseNetwork,
  { texts, pairs }: PhraseBatch,
): { loss: number; gradient: PhraseNetwork } {
  const hidden = network.outer.length / ROLES.length;
  const activations = texts.map(({ ids }) => new Float32Array(ids.length * hidden));
  const weighed = texts.map(({ inputs }, text) => weighRuns(network, inputs, activations[text]));
  const shared = sharedRuns(texts);
  const size = texts.length;
  let loss = 0;
  const [habit, subject] = ROLES.map((role) => {
    const weights = weighed.map((own) => own[role]);
    const cosines = new Float64Array(size * size);
    shared(
      (one, run, other, its) => (cosines[one * size + other] += weights[one][run] * weights[other][its]),
    );
    const cells = pairs.map(({ left, right }) => Math.min(left, right) * size + Math.max(left, right));
    const ofPairs = cells.map((cell) => cosines[cell]);
    const { overlaps, back } = role === 'habit' ? centred(ofPairs, pairs, size) : rooted(ofPairs);
    const judged = JUDGES[role].map((one) => judge(one, overlaps, pairs));
    loss += sum(judged.map((one) => one.loss));

    const byCosine = new Float64Array(size * size);
    back(pairs.map((_, pair) => sum(judged.map(({ slopes }) => slopes[pair])))).forEach(
      (slope, pair) => (byCosine[cells[pair]] = slope),
    );
    const byLog = weights.map(({ length }) => new Float64Array(length));
    shared((one, run, other, its) => {
      const slope = byCosine[one * size + other] * weights[one][run] * weights[other][its];
      byLog[one][run] += slope;
      byLog[other][its] += slope;
    });
    // The weights are scaled to length 1, so raising one lowers all.
    return byLog.map((slopes, text) => {
      const total = slopes.reduce((all, slope) => all + slope, 0);
      return slopes.map((slope, run) => slope - total * weights[text][run] ** 2);
    });
  });

  const [inner, outer] = [network.inner, network.outer].map(({ length }) => new Float64Array(length));
  const width = INPUTS.length;
  texts.forEach(({ ids, inputs }, text) => {
    for (let run = 0; run < ids.length; run++) {
      const [ofHabit, ofSubject] = [habit[text][run], subject[text][run]];
      for (let unit = -ROLES.length, at = 0; unit < hidden; unit++) {
        let slope = unit === -1 ? ofSubject : ofHabit;
        if (unit >= 0) {
          const activation = activations[text][run * hidden + unit];
          outer[2 * unit] += ofHabit * activation;
          outer[2 * unit + 1] += ofSubject * activation;
          const room = 1 - activation * activation;
          slope =
            (ofHabit * network.outer[2 * unit] + ofSubject * network.outer[2 * unit + 1]) *
            room *
            Math.sqrt(room);
        }
        for (let input = run * width, end = input + width; input < end; input++)
          inner[at++] += slope * inputs[input];
      }
    }
  });
  return { loss, gradient: { inner: new Float32Array(inner), outer: new Float32Array(outer) } };
}

function rooted(cosines: readonly number[]): Overlaps {
  const overlaps = cosines.map((cosine) => Math.sqrt(cosine + COSINE_FLOOR));
  return { overlaps, back: (slopes) => slopes.map((slope, pair) => slope / (2 * overlaps[pair])) };
}

/** A text's strangers in the batch stand for the average text. */
function centred(cosines: readonly number[], pairs: Pairs, size: number): Overlaps {
  const isStranger = pairs.map(({ kind }) => Number(kind === 'strangers'));
  /** The sums over each text's pairs, and last the sum over all. */
  const totalsOf = (values: readonly number[]): Float64Array => {
    const totals = new Float64Array(size + 1);
    pairs.forEach(({ left, right }, pair) =>
      [left, right, size].forEach((at) => (totals[at] += values[pair])),
    );
    return totals;
  };
  const counts = totalsOf(isStranger);
  const stockOf = (values: readonly number[]): number[] => {
    const means = totalsOf(values).map((total, at) => total / (counts[at] || 1));
    return pairs.map(({ left, right }) => means[left] + means[right] - means[size]);
  };
  const stock = stockOf(cosines.map((cosine, pair) => cosine * isStranger[pair]));
  const excesses = cosines.map((cosine, pair) => cosine - stock[pair]);
  return {
    overlaps: excesses.map((excess) => Math.asinh(excess / CENTRED_UNIT)),
    back(slopes) {
      const direct = slopes.map((slope, pair) => slope / Math.hypot(excesses[pair], CENTRED_UNIT));
      return stockOf(direct).map((through, pair) => direct[pair] - through * isStranger[pair]);
    },
  };
}

/** The function visits each run that two texts share, with the earlier text first and the run's place in each. */
function sharedRuns(
  texts: PhraseBatch['texts'],
): (visit: (one: number, run: number, other: number, its: number) => void) => void {
  const uses = new Map<number, number[]>();
  texts.forEach(({ ids }, text) =>
    ids.forEach((id, run) => uses.get(id)?.push(text, run) ?? uses.set(id, [text, run])),
  );
  const lists = [...uses.values()].filter(({ length }) => length > 2);
  return (visit) => {
    for (const list of lists) {
      for (let one = 0; one < list.length; one += 2) {
        for (let other = one + 2; other < list.length; other += 2)
          visit(list[one], list[one + 1], list[other], list[other + 1]);
      }
    }
  };
}

/** The loss, and its slope in each pair's overlap. */
function judge(
  { overlap: scale, counted: countedScale, bias, weights }: Judge,
  overlaps: readonly number[],
  pairs: Pairs,
): { loss: number; slopes: number[] } {
  const strangers = range(pairs.length).filter((pair) => pairs[pair].kind === 'strangers');
  const standardised = (values: readonly number[]): { scores: number[]; spread: number } => {
    const centre = mean(strangers.map((pair) => values[pair]));
    const spread = Math.sqrt(mean(strangers.map((pair) => (values[pair] - centre) ** 2))) || 1;
    return { scores: values.map((value) => (value - centre) / spread), spread };
  };
  const { scores, spread } = standardised(overlaps);
  const counted = standardised(pairs.map((pair) => pair.counted)).scores;
  const counts = new Map(PAIR_KINDS.map((kind) => [kind, pairs.filter((pair) => pair.kind === kind).length]));
  let [loss, shift, stretch] = [0, 0, 0];
  const byScore = pairs.map(({ kind }, pair) => {
    const weight = weights[kind] / counts.get(kind)!;
    const error = -Math.sign(weight) * (scale * scores[pair] + countedScale * counted[pair] + bias);
    loss += Math.abs(weight) * softplus(error);
    const slope = -weight * scale * sigmoid(error);
    shift += slope / strangers.length;
    stretch += (slope * scores[pair]) / strangers.length;
    return slope;
  });
  // A stranger's overlap also moves the centre and the spread.
  for (const pair of strangers) byScore[pair] -= shift + stretch * scores[pair];
  return { loss, slopes: byScore.map((slope) => slope / spread) };
}
