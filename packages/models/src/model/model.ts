// A model that is ready to use: text in, vectors, scores and likelihood ratios out.
import { InputError, type TaskOptions, reportProgress, sigmoid, sum } from '@parlance/core';
import { type Corpus, normalise, spokenWords, trim } from '@parlance/data';
import { answerOf } from '../calibration/answers.js';
import type { PairCondition, TextCondition } from '../calibration/condition.js';
import type { Attention, Encoder, Scorer, Transcript } from '../parts.js';
import type { StoredModel } from './description.js';
import { type Contribution, contributionsOf, mergeContributions } from './explain.js';
import { fingerprintEmbedding } from './fingerprint.js';
import { fusionWeights, joinVectors } from './fusion.js';
import { seenSpeakers } from './speakers.js';
import { type TextProfile, profileText } from './text-profile.js';
import { remainingTrimming } from './trimming.js';

/** One speaker's utterances, or a document that holds them. */
export type Text = Transcript | readonly string[];

export interface TextOptions extends TaskOptions {
  /** The text has been trimmed already. By default it is raw, and is trimmed as the training texts were. */
  trimmed?: boolean;
}

export interface Comparison {
  /** Higher means same speaker. */
  score: number;
  /** The natural logarithm of the likelihood ratio, if the model is calibrated. */
  llr?: number;
  /** The probability of one speaker under the prior, if the model is calibrated. */
  probability?: number;
}

export interface ModelParts {
  encoder?: Encoder;
  members: readonly Model[];
  scorer: Scorer;
}

/**
 * Get one from `loadModel`.
 *
 * @example
 * const model = await loadModel('runs/speech');
 * const { llr, probability } = await model.compare(['well i mean', 'you know'], ['yeah', 'right right']);
 */
export class Model {
  /** The model as plain data: its name, settings, calibration and training record. */
  readonly stored: StoredModel;
  readonly dimension: number;
  readonly scorer: Scorer;
  /** The models that a fused model or an ensemble is made of. */
  readonly members: readonly Model[];
  readonly #encoder: Encoder | undefined;
  #fingerprint: string | undefined;

  constructor(stored: StoredModel, parts: ModelParts) {
    this.stored = stored;
    this.scorer = parts.scorer;
    this.members = parts.members;
    this.#encoder = parts.encoder;
    this.dimension = parts.encoder?.dimension ?? sum(parts.members.map(({ dimension }) => dimension));
  }

  /** Equal for models that give every trimmed text the same vector: a key for caches. */
  get fingerprint(): string {
    return (this.#fingerprint ??= fingerprintEmbedding(this.stored));
  }

  /** The text as the encoder reads it: trimmed and normalised. */
  prepareText(text: Text, { trimmed }: Pick<TextOptions, 'trimmed'> = {}): Transcript {
    const { utterances, topic } = toTranscript(text);
    const kept = trimmed ? utterances : trim(utterances, this.stored.trimming);
    return { utterances: normalise(kept, this.stored.normalisation), topic };
  }

  async embed(texts: readonly Text[], options: TextOptions = {}): Promise<Float32Array[]> {
    const transcripts = texts.map((text) => this.prepareText(text, options));
    if (this.#encoder) return this.#encoder.embed(transcripts, options);
    const byMember: Float32Array[][] = [];
    for (const member of this.members)
      byMember.push(await member.embed(transcripts, { ...options, trimmed: true }));
    return texts.map((_, index) => joinVectors(byMember.map((vectors) => vectors[index])));
  }

  /** A document of `corpus`, trimmed as far as the corpus has not done so. Pass it on with `trimmed: true`. */
  trimDocument(corpus: Corpus, { utterances, topic }: Transcript): Transcript {
    return { utterances: trim(utterances, remainingTrimming(this.stored.trimming, corpus)), topic };
  }

  /** The vectors of these rows (by default all) in order, a bounded number at a time. */
  async *embedCorpus(
    corpus: Corpus,
    rows?: readonly number[],
    options: TaskOptions = {},
  ): AsyncGenerator<{ ids: string[]; vectors: Float32Array[]; conditions: TextCondition[] }> {
    const total = rows?.length ?? corpus.entries.length;
    let done = 0;
    for await (const documents of corpus.batches(rows)) {
      await reportProgress(options, { task: 'embedding', done, total });
      const texts = documents.map((document) => this.trimDocument(corpus, document));
      const onProgress: TaskOptions['onProgress'] = (inner) => {
        const share = inner.total ? inner.done / inner.total : 0;
        options.onProgress?.({ task: 'embedding', done: done + Math.floor(share * texts.length), total });
      };
      const vectors = await this.embed(texts, { ...options, onProgress, trimmed: true });
      done += documents.length;
      const conditions = texts.map((text) => this.conditionOf(text, { trimmed: true }));
      yield { ids: documents.map(({ id }) => id), vectors, conditions };
    }
    await reportProgress(options, { task: 'embedding', done, total });
  }

  /** To score a vector many times, call `scorer.prepare` once and then `scorer.compare`. */
  score(left: Float32Array, right: Float32Array): number {
    for (const { length } of [left, right]) {
      if (length !== this.dimension) {
        throw new InputError(`This model scores vectors of length ${this.dimension}, not ${length}.`);
      }
    }
    return this.scorer.compare(this.scorer.prepare(left), this.scorer.prepare(right));
  }

  /** A text's length and its distance from the training data. */
  conditionOf(text: Text, options: Pick<TextOptions, 'trimmed'> = {}): TextCondition {
    return { words: spokenWords(this.prepareText(text, options).utterances).length, novelty: 0 };
  }

  /** Adds the likelihood ratio and the probability to a score. `prior` is by default the calibration's. */
  calibrated(score: number, prior?: number, conditions?: PairCondition): Comparison {
    const { calibration } = this.stored;
    if (prior !== undefined && !(prior > 0 && prior < 1)) {
      throw new InputError(`The prior must lie between 0 and 1, not ${prior}.`);
    }
    if (!calibration) return { score };
    const isEmpty = conditions?.some(({ words }) => words === 0);
    const llr = isEmpty ? 0 : calibration.scale * score + calibration.offset;
    const same = prior ?? calibration.prior;
    return { score, llr, probability: sigmoid(llr + Math.log(same / (1 - same))) };
  }

  /** PAN's answer for a score: a value in [0, 1], where exactly 0.5 means undecided. */
  answer(score: number, conditions?: PairCondition): number {
    const { llr } = this.calibrated(score, undefined, conditions);
    if (llr === undefined) throw new InputError('Answers need a calibrated model. Run "parlance calibrate".');
    return answerOf(this.stored.answers ?? { kind: 'band', radius: 0 }, score, llr);
  }

  async compare(
    left: Text,
    right: Text,
    options: TextOptions & { prior?: number } = {},
  ): Promise<Comparison> {
    for (const [side, text] of Object.entries({ left, right })) {
      if (this.prepareText(text, options).utterances.some((utterance) => utterance.trim())) continue;
      const skipped = options.trimmed ? 0 : this.stored.trimming.skipUtterances;
      const why = skipped > 0 ? `: this model skips the first ${skipped} utterances` : '';
      throw new InputError(`The ${side} transcript has no text to compare${why}.`);
    }
    const vectors = await this.embed([left, right], options);
    return this.calibrated(this.score(vectors[0], vectors[1]), options.prior);
  }

  /** The features that drove a pair's score, strongest first. Empty for neural encoders: see `attention`. */
  async explain(left: Text, right: Text, options: TextOptions = {}): Promise<Contribution[]> {
    const contributions = await this.#contributions(
      this.prepareText(left, options),
      this.prepareText(right, options),
    );
    return mergeContributions([{ weight: this.stored.calibration?.scale ?? 1, contributions }]);
  }

  async #contributions(left: Transcript, right: Transcript): Promise<Contribution[]> {
    const encoder = this.#encoder;
    if (encoder) {
      if (!encoder.features) return [];
      const [one, other] = await encoder.embed([left, right]);
      return contributionsOf(this.scorer, [one, other], [encoder.features(left), encoder.features(right)]);
    }
    const weights = fusionWeights(this.stored.scorer, this.members.length);
    const groups = this.members.map(async (member, index) => ({
      weight: weights[index],
      contributions: await member.#contributions(
        member.prepareText(left, { trimmed: true }),
        member.prepareText(right, { trimmed: true }),
      ),
    }));
    return mergeContributions(await Promise.all(groups));
  }

  /** The attention weights of the encoder, or of the first member that has any. */
  async attention(text: Text, options: TextOptions = {}): Promise<Attention | undefined> {
    const transcript = this.prepareText(text, options);
    for (const member of this.members) {
      const attention = await member.attention(transcript, { trimmed: true });
      if (attention) return attention;
    }
    return this.#encoder?.attention?.(transcript);
  }

  /** Measures a text as `stored.training.text` measures the training texts. */
  profile(text: Text, options: Pick<TextOptions, 'trimmed'> = {}): TextProfile {
    return profileText(
      this.prepareText(text, options).utterances,
      new Set(this.stored.training?.text.commonWords),
    );
  }

  /** Those of `speakers` that the model was fitted on (`train`), or selected and calibrated on (`dev`). */
  seenSpeakers(speakers: Iterable<string>, split: 'train' | 'dev' = 'train'): string[] {
    return seenSpeakers(this.stored, speakers, split);
  }

  /** Frees what a neural encoder holds outside JavaScript. */
  async dispose(): Promise<void> {
    for (const member of this.members) await member.dispose();
    await this.#encoder?.dispose?.();
  }
}

function toTranscript(text: Text): Transcript {
  const transcript = (Array.isArray(text) ? { utterances: text } : text) as Partial<Transcript> | undefined;
  const utterances: unknown = transcript?.utterances;
  if (!Array.isArray(utterances) || !utterances.every((utterance) => typeof utterance === 'string')) {
    throw new InputError('A transcript is an array of strings, one for each utterance, or { utterances }.');
  }
  return { utterances, topic: transcript?.topic };
}
