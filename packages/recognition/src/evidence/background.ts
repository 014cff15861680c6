// Judges a pair against the voices around it. A model's score says how unusual a likeness is among its training
// speakers. In one corpus, many people may share a role or a subject, and then that likeness says little.
// So the scores of a cohort of the corpus's own voices are treated as a Gram matrix: it is centred, its leading
// axes are damped, and each voice is scaled to one length. The pair's score moves part of the way to the result.
import { mean, range, sum } from '@parlance/core';
import type { Model } from '@parlance/models';
import { dot, leadingAxes, median } from './maths.js';
import type { Voice } from './voice.js';

/** Chosen on the dev splits of six corpora. */
export const BACKGROUND = {
  /** The cohort size at which the background has half its full effect. */
  halfCohort: 25,
  /** How much of the model's own score gives way, and how much of the normalised one is added. */
  replaced: 0.33,
  added: 0.28,
  axes: 16,
  damping: 1.37,
  /** An axis is damped by half as much if its eigenvalue is this many times a voice's squared length. */
  halfAxis: 1.4,
};
/** A voice counts as at least this share of the usual squared length, so that a bland one is not blown up. */
const MIN_LENGTH = 0.2;
/** With fewer pairs of people known to differ, their scores say too little of the model. */
const MIN_STRANGER_PAIRS = 8;
/** A median needs few. */
const INFORMATION_VOICES = 100;

/** A voice and its place among the cohort. */
export interface PlacedVoice extends Voice {
  /** Its mean score against the cohort, less half the cohort's own mean. */
  offset: number;
  /** Along the damped axes. */
  coordinates: Float32Array;
  scale: number;
  /** How far below 0 its log ratio with an ordinary voice of the cohort lies. */
  information: number;
}

export class Background {
  /** The cohort, in the order given. */
  readonly cohort: PlacedVoice[];
  readonly #model: Model;
  readonly #voices: readonly Voice[];
  readonly #weight: number;
  readonly #means: number[];
  readonly #mean: number;
  readonly #length: number;
  readonly #axes: Float32Array[];
  #excess = 0;

  /** The cohort is in random order. */
  constructor(model: Model, cohort: readonly Voice[]) {
    const size = cohort.length;
    this.#model = model;
    this.#voices = cohort;
    const scores = cohort.map(() => new Float32Array(size));
    for (let row = 0; row < size; row++) {
      for (let column = 0; column < row; column++) {
        scores[row][column] = scores[column][row] = this.#score(cohort[row], cohort[column]);
      }
    }
    this.#means = scores.map((row) => sum(row) / Math.max(size - 1, 1));
    this.#mean = size > 0 ? mean(this.#means) : 0;
    this.#length = mean(
      cohort.map((voice, row) => this.#score(voice, voice) - 2 * this.#means[row] + this.#mean),
    );
    // A scorer that likes a voice's own copy no better than other voices has no such geometry.
    this.#weight = size > 2 && this.#length > 0 ? size / (size + BACKGROUND.halfCohort) : 0;

    const centred = scores.map((row, own) => this.#centre(row, this.#means[own], own));
    const count = this.#weight && Math.min(BACKGROUND.axes, Math.floor(size / 3));
    this.#axes = leadingAxes(centred, count, this.#length)
      .filter(({ value }) => value > 0)
      .map(({ axis, value }) => {
        const damping = (BACKGROUND.damping * this.#weight) / (value + BACKGROUND.halfAxis * this.#length);
        return axis.map((part) => part * Math.sqrt(damping));
      });
    this.cohort = range(size).map((row) => this.#placed(cohort[row], scores[row], this.#means[row], row));
  }

  /** How many nats too high the model's ratios proved to be here. Every ratio is lowered by it. */
  get excess(): number {
    return this.#excess;
  }

  /** Places a voice that is not in the cohort. */
  place(voice: Voice): PlacedVoice {
    const scores = Float32Array.from(this.#voices, (other) => this.#score(voice, other));
    const own = scores.length > 0 ? mean(scores) : 0;
    return this.#placed(voice, scores, own);
  }

  /**
   * A model on the wrong kind of speech takes everyone for one person. Pairs that are known to be two people show
   * that, and by how much: a true ratio averages 1 over such pairs.
   */
  checkOn(strangers: readonly (readonly [PlacedVoice, PlacedVoice])[]): void {
    const ratios = strangers.map(([left, right]) => this.llr(left, right));
    if (ratios.length < MIN_STRANGER_PAIRS) return;
    const middle = median(ratios);
    if (middle > 0) this.#excess += middle + mean(ratios.map((llr) => (llr - middle) ** 2)) / 2;
  }

  /** The log ratio of one speaker against two. Like the model's own, it goes to 0 for short or strange texts. */
  llr(left: PlacedVoice, right: PlacedVoice): number {
    const score = this.#score(left, right);
    const centred = score - left.offset - right.offset;
    const normalised = left.scale * right.scale * (centred - dot(left.coordinates, right.coordinates));
    const change = BACKGROUND.added * normalised - BACKGROUND.replaced * (score - this.#mean);
    const conditions = [left.condition, right.condition] as const;
    return this.#model.calibrated(score + this.#weight * change, undefined, conditions).llr! - this.#excess;
  }

  #score(left: Voice, right: Voice): number {
    return this.#model.scorer.compare(left.prepared, right.prepared);
  }

  /** A cohort voice's score with itself is left out, so that voices inside and outside are treated alike. */
  #centre(scores: Float32Array, own: number, self = -1): Float32Array {
    return scores.map((score, other) => (other === self ? 0 : score - own - this.#means[other] + this.#mean));
  }

  #placed({ prepared, condition }: Voice, scores: Float32Array, own: number, self = -1): PlacedVoice {
    const ratios = this.#voices
      .slice(0, INFORMATION_VOICES)
      .flatMap((other, index) =>
        index === self
          ? []
          : this.#model.calibrated(scores[index], undefined, [condition, other.condition]).llr!,
      );
    const information = ratios.length > 0 ? Math.max(-median(ratios), 0) : 0;
    const centred = this.#centre(scores, own, self);
    const coordinates = Float32Array.from(this.#axes, (axis) => dot(axis, centred));
    const offset = own - this.#mean / 2;
    const length =
      this.#model.scorer.compare(prepared, prepared) - 2 * offset - dot(coordinates, coordinates);
    const scale = this.#weight && Math.sqrt(1 / Math.max(length / this.#length, MIN_LENGTH));
    return { prepared, condition, offset, coordinates, scale, information };
  }
}

export const EXCESS_WARNING =
  'The model takes most people here who are known to differ for one person, so its ratios were lowered. ' +
  'Run "parlance adapt" on this kind of speech.';
