// A model that is ready to use: text in, vectors, scores and likelihood ratios out.
import { InputError, type TaskOptions, reportProgress, sigmoid, sum } from '@parlance/core';
import { type Corpus, normalise, spokenWords } from '@parlance/data';
import { samplePassages } from '@parlance/data/internal';
import { answerOf } from '../calibration/answers.js';
import type { PairCondition, TextCondition } from '../calibration/condition.js';
import { type Novelty, noveltyMeter } from '../calibration/novelty.js';
import { passagesOf } from '../calibration/passages.js';
import { logRatio } from '../calibration/ratio.js';
import { type Contribution, remainder } from '../contribution.js';
import type { Attention, Encoder, Scorer, Transcript } from '../parts.js';
import type { Phrases } from '../phrases/phrases.js';
import type { StoredModel } from './description.js';
import { ABSENT, contributionsOf, mergeContributions } from './explain.js';
import { fingerprintEmbedding } from './fingerprint.js';
import { fusionScorer, fusionWeights, joinVectors } from './fusion.js';
import type { Lines } from './lines.js';
import { seenSpeakers } from './speakers.js';
import { type TextProfile, profileText } from './text-profile.js';
import { remainingTrimming, trimText } from './trimming.js';

/** One speaker's utterances, or a document that holds them. */
export type Text = Transcript | readonly string[];

/** How a model treats the texts of one call. */
export interface TextOptions extends TaskOptions {
  /** The text has been trimmed already. By default it is raw, and is trimmed as the training texts were. */
  trimmed?: boolean;
}

/** The score of two texts, and from a calibrated model the ratio and the probability. */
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
  lines?: Lines;
  phrases?: Phrases;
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
  /** Scores the vector without its lines and phrases. */
  readonly #mainScorer: Scorer;
  readonly #lines: Lines | undefined;
  readonly #phrases: Phrases | undefined;
  #fingerprint: string | undefined;
  #noveltyMeter: ReturnType<typeof noveltyMeter> | undefined;
  #disposal: Promise<void> | undefined;

  constructor(stored: StoredModel, parts: ModelParts) {
    this.stored = stored;
    const { encoder, members, scorer, lines, phrases } = parts;
    this.members = members;
    this.#encoder = encoder;
    this.#mainScorer = scorer;
    this.#lines = lines;
    this.#phrases = phrases;
    const main = { scorer, dimension: encoder?.dimension ?? sum(members.map(({ dimension }) => dimension)) };
    const lined = lines
      ? { scorer: lines.joinedTo(main), dimension: main.dimension + lines.dimension }
      : main;
    this.dimension = lined.dimension + (phrases?.dimension ?? 0);
    this.scorer = phrases ? fusionScorer([1, 1], [lined, phrases]) : lined.scorer;
  }

  /** Equal for models that give every trimmed text the same vector: a key for caches. */
  get fingerprint(): string {
    return (this.#fingerprint ??= fingerprintEmbedding(this.stored));
  }

  /** Raw utterances, trimmed as the training texts were. Pass them on with `trimmed: true`. */
  trim(utterances: readonly string[]): string[] {
    return trimText(this.stored, utterances, this.stored.trimming);
  }

  /** The text as the encoder reads it: trimmed, sampled if it is very long, and normalised. */
  prepareText(text: Text, options: Pick<TextOptions, 'trimmed'> = {}): Transcript {
    const { utterances, topic } = this.#partRead(text, options);
    return { utterances: normalise(utterances, this.stored.normalisation), topic };
  }

  #partRead(text: Text, { trimmed }: Pick<TextOptions, 'trimmed'>): Transcript {
    const { utterances, topic } = toTranscript(text);
    const kept = trimmed ? utterances : this.trim(utterances);
    return { utterances: samplePassages(kept, this.stored.maxWords ?? Infinity), topic };
  }

  /** About how many of a text's words the model does not read. */
  unreadWords(text: Text, options: Pick<TextOptions, 'trimmed'> = {}): number {
    const { utterances } = toTranscript(text);
    const words = spokenWords(options.trimmed ? utterances : this.trim(utterances)).length;
    const transcript = this.prepareText(text, options);
    const byParts = this.members.map((member) => member.unreadWords(transcript, { trimmed: true }));
    const skipped = Math.max(words - (this.stored.maxWords ?? Infinity), 0);
    return skipped + Math.max(this.#encoder?.unreadWords?.(transcript) ?? 0, ...byParts);
  }

  async embed(texts: readonly Text[], options: TextOptions = {}): Promise<Float32Array[]> {
    options.signal?.throwIfAborted();
    const transcripts = texts.map((text) => this.prepareText(text, options));
    const byPart = this.#encoder ? [await this.#encoder.embed(transcripts, options)] : [];
    for (const member of this.members)
      byPart.push(await member.embed(transcripts, { ...options, trimmed: true }));
    for (const part of [this.#lines, this.#phrases])
      if (part) byPart.push(await part.embed(transcripts, options));
    if (byPart.length === 1) return byPart[0];
    return texts.map((_, index) => joinVectors(byPart.map((vectors) => vectors[index])));
  }

  /** A document of `corpus`, trimmed as far as the corpus has not done so. Pass it on with `trimmed: true`. */
  trimDocument(corpus: Corpus, { id, utterances, topic }: Transcript & { id?: string }): Transcript {
    const remaining = remainingTrimming(this.stored.trimming, corpus, id);
    return { utterances: trimText(this.stored, utterances, remaining), topic };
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

  /** A text's length, its distance from the training data, and hashes of its passages. */
  conditionOf(text: Text, options: Pick<TextOptions, 'trimmed'> = {}): TextCondition {
    const { words, wording, layout } = this.noveltyOf(text, options);
    const passages = passagesOf(spokenWords(this.#partRead(text, options).utterances));
    return { words, novelty: Math.max(wording, layout), passages };
  }

  /** The two parts of a text's novelty: its wording, and those parts of its layout that the model reads. */
  noveltyOf(text: Text, options: Pick<TextOptions, 'trimmed'> = {}): Novelty {
    const { utterances } = this.#partRead(text, options);
    const { familiar, calibration } = this.stored;
    if (!familiar) return { words: spokenWords(utterances).length, wording: 0, layout: 0 };
    return (this.#noveltyMeter ??= noveltyMeter(familiar, calibration?.conditions?.layoutCues ?? []))(
      utterances,
    );
  }

  /**
   * Adds the likelihood ratio and the probability to a score. `prior` is by default the calibration's. Give the two
   * texts' `conditions`: without them the ratio is that for ordinary texts, and too confident for short or strange ones.
   */
  calibrated(score: number, prior?: number, conditions?: PairCondition): Comparison {
    const { calibration } = this.stored;
    if (prior !== undefined && !(prior > 0 && prior < 1)) {
      throw new InputError(`The prior must lie between 0 and 1, not ${prior}.`);
    }
    if (!calibration) return { score };
    const llr = logRatio(calibration, score, conditions);
    const same = prior ?? calibration.prior;
    return { score, llr, probability: sigmoid(llr + Math.log(same / (1 - same))) };
  }

  /** PAN's answer for a score: a value in [0, 1], where exactly 0.5 means undecided. */
  answer(score: number, conditions?: PairCondition): number {
    const { llr } = this.calibrated(score, undefined, conditions);
    if (llr === undefined) throw new InputError('Answers need a calibrated model. Run "parlance calibrate".');
    if (llr === 0) return 0.5;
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
    const conditions = [this.conditionOf(left, options), this.conditionOf(right, options)] as const;
    return this.calibrated(this.score(vectors[0], vectors[1]), options.prior, conditions);
  }

  /**
   * The words and habits that drove a pair's answer, strongest first, and then the remainders that make them add up to
   * the log ratio. Empty for a neural encoder: see `attention`.
   */
  async explain(left: Text, right: Text, options: TextOptions = {}): Promise<Contribution[]> {
    const { score, contributions } = await this.#contributions(left, right, options);
    if (contributions.every(({ view }) => view === 'remainder')) return [];
    const conditions = [this.conditionOf(left, options), this.conditionOf(right, options)] as const;
    const total = (value: number): number => this.calibrated(value, undefined, conditions).llr ?? value;
    // The ratio is nearly a straight line in the score, so the features share its rise from a score of 0.
    const weight = score === 0 ? 0 : (total(score) - total(0)) / score;
    return mergeContributions([
      { weight, contributions },
      {
        weight: 1,
        contributions: [remainder('where the calibration starts for texts like these', total(0))],
      },
    ]);
  }

  /** They add up to the score. */
  async #contributions(
    left: Text,
    right: Text,
    options: TextOptions,
  ): Promise<{ score: number; contributions: Contribution[] }> {
    const [one, other] = [left, right].map((text) => this.prepareText(text, options));
    const alone = await this.#mainContributions(one, other, options);
    const main = (await this.#lines?.explain(alone, one, other, options)) ?? alone;
    const shared = this.#phrases?.contributions(one, other) ?? [];
    return {
      score: main.score + sum(shared.map(({ contribution }) => contribution)),
      contributions: [...main.contributions, ...shared],
    };
  }

  async #mainContributions(
    one: Transcript,
    other: Transcript,
    options: TextOptions,
  ): Promise<{ score: number; contributions: Contribution[] }> {
    const trimmed = { ...options, trimmed: true };
    await reportProgress(options, { task: 'explaining', done: 0 });
    const encoder = this.#encoder;
    if (!encoder) {
      const groups = [];
      for (const [index, weight] of fusionWeights(this.stored.scorer, this.members.length).entries()) {
        groups.push({ weight, ...(await this.members[index].#contributions(one, other, trimmed)) });
      }
      return {
        score: sum(groups.map(({ weight, score }) => weight * score)),
        contributions: mergeContributions(groups),
      };
    }
    const vectors = (await encoder.embed([one, other], options)) as [Float32Array, Float32Array];
    const scorer = this.#mainScorer;
    const score = scorer.compare(scorer.prepare(vectors[0]), scorer.prepare(vectors[1]));
    if (!encoder.features) return { score, contributions: [remainder('the neural network', score)] };
    const words = spokenWords([...one.utterances, ...other.utterances]);
    const features = [encoder.features(one), encoder.features(other)] as const;
    const found = await contributionsOf(scorer, vectors, features, words, options);
    const rest = score - sum(found.map(({ contribution }) => contribution));
    return {
      score,
      contributions: [...found, remainder(scorer.effects ? ABSENT : 'features acting together', rest)],
    };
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

  /** Those of `speakers` that the model or an ancestor was fitted on (`train`), or selected and calibrated on (`dev`). */
  seenSpeakers(speakers: Iterable<string>, split: 'train' | 'dev' = 'train'): string[] {
    return seenSpeakers(this.stored, speakers, split);
  }

  /** Frees what a neural encoder holds outside JavaScript. */
  dispose(): Promise<void> {
    return (this.#disposal ??= (async () => {
      for (const member of this.members) await member.dispose();
      for (const part of [this.#encoder, this.#lines]) await part?.dispose?.();
    })());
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
