// Adapts a model to a corpus with few or no speaker labels: its own habits, fused with the model, then calibrated.
import { sum } from '@parlance/core';
import { quantile } from '@parlance/core/internal';
import { type Corpus, type Document, memoryCorpus } from '@parlance/data';
import { auc, cllr } from '@parlance/eval';
import type { Calibration, LoadOptions, Model, StoredModel } from '@parlance/models';
import {
  LENGTH_ALLOWANCE,
  type LayoutCue,
  fusionWeights,
  logRatio,
  phraseScore,
  readNetwork,
} from '@parlance/models/internal';
import { fitFamiliarSpeech } from '../calibration/familiar.js';
import { DOUBT } from '../calibration/fit-calibration.js';
import { speakerKey } from '../data/vocabulary.js';
import { plainScorer } from '../fit/fit-scorer.js';
import { joinNotes, recordTraining } from '../fit/training-record.js';
import { networkPart } from '../phrases/fit-phrases.js';
import { type PhrasePair, weighPhrases } from '../phrases/weigh.js';
import { type HeldOutPair, type PairKind, heldOutPairs } from './held-out.js';
import { fitOwnHabits } from './own-habits.js';
import { fitOwnLines, shifted, weighOwnLines } from './own-lines.js';
import { FADE, networkFor, ownPhrases } from './own-phrases.js';
import { recentred } from './recentre.js';
import { FEWEST_PAIRS, type ScoredPair, fitSeparation, negativeKinds, strangersBell } from './separation.js';

/** The parent's share of the score, by how novel the usual text is to it: its own kind of speech, another, or foreign. */
const SHARES_BY_NOVELTY = [
  { below: 1, share: 0.5 },
  { below: 12, share: 0.2 },
];
const TRIED_SHARES = [0, 0.2, 0.5, 0.8];
/** With few speakers, a smaller gain in AUC is more likely luck. */
const TELLING_GAIN = 0.01;
const AS_TRIAL: Record<PairKind, PhrasePair['kind']> = {
  same: 'positive',
  halves: 'positive',
  strangers: 'unrelated',
  partners: 'sameConversation',
};

export interface FewLabelsFit {
  model: StoredModel;
  parentShare: number;
  /** 1 if one speaker's texts are as alike as is usual, and 0 if they are no more alike than any two. */
  strength: number;
  /** Of the held-out pairs of two voices in one recording, the share that got 9 to 1 or more. */
  partnerMatches?: number;
}

/** `speakers` is the number of labelled speakers that recur, or 0 to use no labels. */
export async function fitOnFewLabels(
  parent: Model,
  corpus: Corpus,
  documents: readonly Document[],
  speakers: number,
  options: LoadOptions,
): Promise<FewLabelsFit> {
  const vectors = await parent.embed(documents, { ...options, trimmed: true });
  const pairs = await heldOutPairs(documents, { model: parent, vectors }, speakers, options);
  const negatives = negativeKinds(pairs);
  const whole = pairs.filter(({ kind, isWhole }) => isWhole && (kind === 'same' || negatives.includes(kind)));
  const labels = whole.map(({ kind }) => kind === 'same');
  const isMeasured = speakers > 0 && new Set(labels).size === 2;
  const strangers = whole.filter(({ kind }) => kind !== 'same');
  const [ownSpread, parentSpread] = [0, 1].map(
    (member) => strangersBell(strangers.map(({ scores }) => scores[member])).spread || 1,
  );
  const weightsFor = (share: number): number[] => [(1 - share) / ownSpread, share / parentSpread];
  const fused = ({ scores }: HeldOutPair, share: number): number =>
    sum(weightsFor(share).map((weight, member) => weight * scores[member]));
  const aucOf = (score: (pair: HeldOutPair) => number): number => auc(whole.map(score), labels);
  const aucAt = (share: number): number => aucOf((pair) => fused(pair, share));

  let parentShare = shareByNovelty(parent, documents);
  if (isMeasured) {
    const best = TRIED_SHARES.reduce((one, other) => (aucAt(other) > aucAt(one) ? other : one));
    if (aucAt(best) > aucAt(parentShare) + TELLING_GAIN) parentShare = best;
  }
  const main = (pair: HeldOutPair): number => fused(pair, parentShare);
  const reader = isMeasured ? await fitOwnLines(documents, speakers, options) : undefined;
  const offered = reader && weighOwnLines(strangers.map((pair) => ({ main: main(pair), lines: pair.lines })));
  const lines =
    offered && aucOf((pair) => shifted(main(pair), pair.lines, offered)) > aucOf(main) - TELLING_GAIN
      ? { ...reader, weighing: offered }
      : undefined;
  const lined = (pair: HeldOutPair): number => shifted(main(pair), pair.lines, lines?.weighing);
  const asTrial = (pair: HeldOutPair): PhrasePair => ({
    kind: AS_TRIAL[pair.kind],
    score: lined(pair),
    overlap: pair.overlap!,
  });
  const weighing = isMeasured
    ? weighPhrases(pairs.filter(({ isWhole }) => isWhole).map(asTrial), speakers, [FADE])
    : undefined;
  const scored = (own: readonly HeldOutPair[]): ScoredPair[] =>
    own.map((pair) => ({
      ...pair,
      score: lined(pair) + (weighing ? phraseScore(weighing, pair.overlap!) : 0),
    }));
  const { strength, ...byLength } = fitSeparation(scored(pairs), speakers);
  const count = (...kinds: PairKind[]): number =>
    pairs.filter(({ kind, isWhole }) => kinds.includes(kind) && (isWhole || kind === 'halves')).length;
  const { scale = 0, offset = 0 } = byLength.lengths.at(-1) ?? {};
  const calibration: Calibration = {
    ...{ kind: 'linear', scale, offset, prior: 0.5, corpusHash: corpus.hash() },
    positives: count('same', 'halves'),
    negatives: { unrelated: count('strangers'), sameTopic: 0, sameConversation: count('partners') },
    speakers: new Set(documents.map(speakerKey)).size,
    assumed: isMeasured ? undefined : true,
    conditions: { ...byLength, doubt: DOUBT, layoutCues: parentShare > 0 ? layoutCuesOf(parent.stored) : [] },
  };
  const ratiosOf = (own: readonly HeldOutPair[]): number[] =>
    scored(own).map(({ score, words: [left, right] }) =>
      logRatio(calibration, score, [
        { words: left, novelty: 0 },
        { words: right, novelty: 0 },
      ]),
    );
  const partners = ratiosOf(pairs.filter(({ kind, isWhole }) => isWhole && kind === 'partners'));
  const metrics: Record<string, number> = isMeasured
    ? {
        'dev/auc': auc(
          scored(whole).map(({ score }) => score),
          labels,
        ),
        'dev/cllr': cllr(ratiosOf(whole), labels),
      }
    : {};

  const [ownWeight, parentWeight] = weightsFor(parentShare);
  const members = [
    { model: await fitOwnHabits(documents, speakers, options), weight: ownWeight },
    ...(parentShare > 0 ? asMembers(recentred(parent, vectors), parentWeight) : []),
  ];
  const inherited = parent.stored.phrases;
  const used = memoryCorpus(documents.map((document) => ({ ...document, split: 'train' })));
  const parents = parentShare > 0 || inherited ? [parent.stored] : [];
  const context = { ...options, corpus: used, corpusHash: corpus.hash(), seed: 0 };
  const model: StoredModel = {
    name: 'adapted',
    notes: joinNotes(undefined, parents),
    trimming: corpus.trimming,
    normalisation: 'none',
    members: members.map(({ model }) => model),
    scorer: plainScorer('fusion', { weights: members.map(({ weight }) => weight) }),
    lines,
    // Unscored, the network waits for an adaptation that has labels.
    phrases: weighing
      ? { ...(await ownPhrases(documents, networkFor(parent.stored), options)), settings: weighing }
      : inherited && networkPart(readNetwork(inherited)),
    calibration,
    maxWords: Math.ceil(LENGTH_ALLOWANCE * byLength.longest),
    familiar: await fitFamiliarSpeech(used, [...documents.keys()], options),
    training: await recordTraining({ name: 'adapted', normalisation: 'none' }, context, metrics, { parents }),
  };
  const partnerMatches =
    partners.length >= FEWEST_PAIRS
      ? partners.filter((llr) => llr >= Math.log(9)).length / partners.length
      : undefined;
  return { model, parentShare, strength, partnerMatches };
}

/** A fusion of fusions gives up its top level, so that a model can be adapted again and again and lie no deeper. */
function asMembers(model: StoredModel, weight: number): { model: StoredModel; weight: number }[] {
  const { members = [], scorer, normalisation, maxWords } = model;
  if (normalisation !== 'none' || !members.some((member) => member.members)) return [{ model, weight }];
  return fusionWeights(scorer, members.length).map((own, index) => {
    const limit = Math.min(maxWords ?? Infinity, members[index].maxWords ?? Infinity);
    return {
      model: { ...members[index], maxWords: limit < Infinity ? limit : undefined },
      weight: weight * own,
    };
  });
}

function shareByNovelty(parent: Model, documents: readonly Document[]): number {
  if (!parent.stored.familiar) return SHARES_BY_NOVELTY.at(-1)!.share;
  const novelty = quantile(
    documents.map((document) => parent.conditionOf(document, { trimmed: true }).novelty),
    0.5,
  );
  return SHARES_BY_NOVELTY.find(({ below }) => novelty < below)?.share ?? 0;
}

/** A model that was never tested on other layouts is taken to be swayed by them. */
function layoutCuesOf({ calibration }: StoredModel): LayoutCue[] {
  return calibration?.conditions?.layoutCues ?? ['lines', 'marks'];
}
