// Trials in which every pair shares its topic, so that neither liking nor disliking a shared topic can help.
// A positive is the two halves of one document. A negative is the first half of one side of a conversation and the
// second half of another side, so that both classes compare a beginning with an end.
import { Random, type TaskOptions, groupBy } from '@parlance/core';
import { type Corpus, type DocumentEntry, type ScoredTrial, halfOf, memoryCorpus } from '@parlance/data';
import type { BootstrapOptions } from '@parlance/eval';
import { type Model, scoreTrials } from '@parlance/models';
import { type AucResult, type AuditTrial, MIN_TRIALS, aucByLevel } from './slices.js';

export interface SameTopicControl extends Omit<AucResult, 'level'> {
  /** What the two speakers of a negative share: a conversation or, if the corpus has too few of those, a topic. */
  within: 'conversation' | 'topic';
}

const MAX_DOCUMENTS = 2000;

export async function sameTopicControl(
  model: Model,
  corpus: Corpus,
  trials: readonly AuditTrial[],
  settings: BootstrapOptions,
  task: TaskOptions,
): Promise<SameTopicControl | undefined> {
  const entries = documentsLike(trials, corpus);
  for (const within of ['conversation', 'topic'] as const) {
    const partners = partnersWithin(entries, within, new Random(settings.seed ?? 0, 'same-topic control'));
    if (partners.length < MIN_TRIALS) continue;
    const [result] = aucByLevel(await scoreHalves(model, corpus, partners, task), settings);
    if (!result) continue;
    const { positives, negatives, auc, aucInterval } = result;
    return { within, positives, negatives, auc, aucInterval };
  }
  return undefined;
}

/** Every document by the trials' speakers in the trials' splits, so that no other speaker comes in. */
function documentsLike(trials: readonly AuditTrial[], corpus: Corpus): DocumentEntry[] {
  const sides = trials.flatMap((trial) => trial.sides);
  const speakers = new Set(sides.map(({ speaker }) => speaker));
  const splits = new Set(sides.map(({ split }) => split));
  return corpus.entries
    .filter(
      ({ speaker, split, wordCount }) =>
        speaker !== undefined && speakers.has(speaker) && splits.has(split) && wordCount > 1,
    )
    .sort((one, other) => (one.id < other.id ? -1 : 1));
}

/** Each group stands in a ring, and a document's partner is its neighbour if that is another speaker. */
function partnersWithin(
  entries: readonly DocumentEntry[],
  label: SameTopicControl['within'],
  random: Random,
): [string, string][] {
  const groupOf = (entry: DocumentEntry): string | undefined =>
    entry[label] && JSON.stringify([entry.domain, entry[label]]);
  const rings = random.shuffled(groupBy(random.shuffled(entries), groupOf).values());
  const partners = rings.flatMap((ring) =>
    ring.flatMap((entry, place): [string, string][] => {
      const neighbour = ring[(place + 1) % ring.length];
      return neighbour.speaker === entry.speaker ? [] : [[entry.id, neighbour.id]];
    }),
  );
  return partners.slice(0, MAX_DOCUMENTS);
}

async function scoreHalves(
  model: Model,
  corpus: Corpus,
  partners: readonly [string, string][],
  task: TaskOptions,
): Promise<ScoredTrial[]> {
  const documents = await corpus.read([...new Set(partners.flat())].map((id) => corpus.rowOf(id)!));
  const halves = documents
    .flatMap((document) => {
      const { utterances } = model.trimDocument(corpus, document);
      return (['first', 'second'] as const).map((half) => ({
        ...document,
        id: `${half}:${document.id}`,
        utterances: halfOf(utterances, half),
      }));
    })
    .filter(({ utterances }) => utterances.length > 0);
  const halved = memoryCorpus(halves, model.stored.trimming);
  const trials = partners
    .flatMap(([own, other]) => [
      { left: `first:${own}`, right: `second:${own}`, same: true },
      { left: `first:${own}`, right: `second:${other}`, same: false },
    ])
    .filter(({ left, right }) => halved.rowOf(left) !== undefined && halved.rowOf(right) !== undefined);
  return scoreTrials(model, halved, trials, task);
}
