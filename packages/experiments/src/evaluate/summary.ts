// An evaluation in a few sentences, for a reader who does not know its measures.
import type { LevelName, LevelResult } from '@parlance/eval';
import { percent } from '../scoring/cells.js';
import type { EvaluationFigures } from './tables.js';

/** A model counts as useful with at least this AUC and, if it is calibrated, at most this Cllr. */
const USEFUL = { auc: 0.7, cllr: 0.9 };
/** Saying nothing has a Cllr of 1. A little above that is noise. */
const MISLEADING_CLLR = 1.05;
const FEW_TRIALS = 20;

const MEANINGS: Partial<Record<LevelName, string>> = {
  base: 'On base, the two texts come from different conversations.',
  hard: 'On hard, strangers share a topic and one speaker does not, so topic misleads.',
  harder: 'On harder, the strangers are talking to each other.',
};

/** Paragraphs: how often the model is wrong, what its ratios are worth, how many words it needs, and the levels. */
export function evaluationSummary(figures: EvaluationFigures): string[] {
  const { levels } = figures;
  return [
    [errors(levels), fewTrials(levels[0]), acrossDomains(figures)],
    [ratios(levels[0])],
    [wordsNeeded(figures)],
    levels.map(({ level }) => MEANINGS[level]),
  ]
    .map((sentences) => sentences.filter(Boolean).join(' '))
    .filter(Boolean);
}

function errors([first, ...others]: readonly LevelResult[]): string {
  const rest = others.map(({ level, eer }) => `${percent(eer)} on ${level === 'all' ? 'the others' : level}`);
  return (
    `Made to decide every pair, the model is wrong on ${percent(first.eer)} of the ` +
    `${first.level === 'all' ? '' : `${first.level} `}trials${rest.length > 0 ? ` (${rest.join(', ')})` : ''}, ` +
    'at the threshold that makes both kinds of mistake equally common. Guessing is wrong on 50%.'
  );
}

function fewTrials({ positives, negatives }: LevelResult): string | undefined {
  if (Math.min(positives, negatives) >= FEW_TRIALS) return undefined;
  return `That rests on only ${positives} same-speaker and ${negatives} different-speaker trials, so it says little.`;
}

function acrossDomains({ levels: [{ level }], domains = [] }: EvaluationFigures): string | undefined {
  const ranked = domains
    .flatMap(({ domain, levels }) =>
      levels.filter((own) => own.level === level).map(({ eer }) => ({ domain, eer })),
    )
    .sort((one, other) => one.eer - other.eer)
    .map(({ domain, eer }) => `${percent(eer)} in ${domain}`);
  return ranked.length > 1 ? `By domain it runs from ${ranked[0]} to ${ranked.at(-1)}.` : undefined;
}

function ratios({ cllr, falseMatchRate, trueMatchRate }: LevelResult): string | undefined {
  if (cllr === undefined) return undefined;
  const rates =
    `It gives odds of 9 to 1 or more for "same speaker" to ${percent(falseMatchRate!)} of strangers, ` +
    `and to ${percent(trueMatchRate!)} of the pairs that do have one speaker.`;
  if (cllr <= MISLEADING_CLLR) return rates;
  return `${rates} Its ratios are worse than no answer (Cllr ${cllr.toFixed(2)}): do not act on them before "parlance calibrate" on such texts.`;
}

function wordsNeeded({ levels, lengths = [], medianWords }: EvaluationFigures): string | undefined {
  if (medianWords === undefined) return undefined;
  const isUseful = ({ auc, cllr = 0 }: LevelResult): boolean => auc >= USEFUL.auc && cllr <= USEFUL.cllr;
  const typical = `A typical text here has ${medianWords.toLocaleString('en')} words`;
  if (!isUseful(levels[0])) return `${typical}, and the model is of little use even on the whole texts.`;
  const cuts = lengths.filter(({ words }) => words < medianWords);
  if (cuts.length === 0) return `${typical}, which is enough to be useful. --words measures shorter ones.`;
  const lastUseless = cuts.findLastIndex((cut) => !isUseful(cut.levels[0]));
  const at = (index: number): string =>
    `${cuts[index].words} words a side (wrong on ${percent(cuts[index].levels[0].eer)})`;
  if (lastUseless < 0) return `It is useful from ${at(0)}, the fewest tried. ${typical}.`;
  if (lastUseless === cuts.length - 1)
    return `${typical}, which is enough to be useful. It is of little use at ${at(lastUseless)}.`;
  return `It is useful from ${at(lastUseless + 1)}, and of little use at ${at(lastUseless)}. ${typical}.`;
}
