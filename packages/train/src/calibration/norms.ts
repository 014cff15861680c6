// What is usual for a measure of a text, at each length.
import { type Random, groupBy, mean } from '@parlance/core';
import { quantile } from '@parlance/core/internal';
import { cropWords, spokenWords } from '@parlance/data';
import { MIN_WORDS, type Norm, lengthTerms } from '@parlance/models/internal';
import { Matrix, solve } from 'ml-matrix';

const NORM_DOCUMENTS = 400;
const JOINED_DOCUMENTS = 4;
const RIDGE = 1;

export interface SpeakerText {
  speaker: string;
  utterances: string[];
}

export interface Norms<Name extends string> {
  /** The shortest and longest texts behind the norms, in words. */
  lengths: number[];
  norms: Record<Name, Norm>;
  /** The measures of the texts that were taken whole, and their `lengthTerms`. */
  wholes: { measures: Record<Name, number>; terms: number[] }[];
  /** A few speakers show less variety than the next ones will have, so every spread is this many times wider. */
  widening: number;
}

/** From whole, cropped and joined texts. A difference below a measure's floor never counts as strange. */
export function fitNorms<Name extends string>(
  all: readonly SpeakerText[],
  measure: (utterances: readonly string[], words: string[]) => Record<Name, number>,
  floors: Record<Name, number>,
  random: Random,
): Norms<Name> {
  const texts = random.shuffled(all).slice(0, NORM_DOCUMENTS);
  const samples = [
    ...texts.map(({ utterances }) => utterances),
    ...texts.map(({ utterances }) => {
      const { length } = spokenWords(utterances);
      const size = Math.round(length * (MIN_WORDS / Math.max(length, MIN_WORDS)) ** random.uniform());
      return cropWords(utterances, size, random.below(length - size + 1));
    }),
    ...[...groupBy(all, ({ speaker }) => speaker).values()]
      .filter(({ length }) => length > 1)
      .slice(0, NORM_DOCUMENTS / JOINED_DOCUMENTS)
      .map((own) => own.slice(0, JOINED_DOCUMENTS).flatMap(({ utterances }) => utterances)),
  ].map((utterances) => {
    const words = spokenWords(utterances);
    return { size: Math.max(words.length, 1), measures: measure(utterances, words) };
  });
  const sizes = samples.map(({ size }) => size);
  const lengths = [0.01, 0.99].map((share) => quantile(sizes, share));
  const terms = sizes.map((size) => lengthTerms(size, lengths));
  const widening = Math.sqrt(1 + 4 / new Set(texts.map(({ speaker }) => speaker)).size);
  const norms = (Object.keys(floors) as Name[]).map((name) => {
    const values = samples.map(({ measures }) => measures[name]);
    return [name, fitNorm(values, terms, floors[name], widening)];
  });
  return {
    lengths,
    norms: Object.fromEntries(norms) as Record<Name, Norm>,
    wholes: texts.map((_, index) => ({ measures: samples[index].measures, terms: terms[index] })),
    widening,
  };
}

function fitNorm(values: readonly number[], terms: number[][], floor: number, widening: number): Norm {
  const design = new Matrix(terms);
  const normal = design
    .transpose()
    .mmul(design)
    .add(Matrix.diag([0, RIDGE, RIDGE]));
  const regress = (targets: readonly number[]): { coefficients: number[]; fitted: number[] } => {
    const coefficients = solve(normal, design.transpose().mmul(Matrix.columnVector([...targets])));
    return { coefficients: coefficients.to1DArray(), fitted: design.mmul(coefficients).to1DArray() };
  };
  const centre = regress(values);
  const residuals = values.map((value, index) => Math.abs(value - centre.fitted[index]));
  const small = 0.2 * mean(residuals) + floor / 100;
  const { coefficients, fitted } = regress(residuals.map((residual) => Math.log(residual + small)));
  // The regression gives the spread's shape over lengths. This sets its level, so that deviations have variance 1.
  const level = Math.sqrt(
    mean(residuals.map((residual, index) => (residual / Math.exp(fitted[index])) ** 2)),
  );
  coefficients[0] += Math.log(widening * Math.max(level, 0.01));
  return { mean: centre.coefficients, logSpread: coefficients, floor };
}
