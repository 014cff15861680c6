// The texts that the phrase network learns from. In use it meets speakers whom neither the usage counts nor the
// counting model have seen, so each domain is cut into folds, and each fold is described by the others.
import { InputError, Random, groupBy, range } from '@parlance/core';
import { type Document, withSplits } from '@parlance/data';
import { openModel } from '@parlance/models';
import { findRuns, runDescriber } from '@parlance/models/internal';
import type { FitContext } from '../data/context.js';
import { sampleSpeakers, speakerKey } from '../data/vocabulary.js';
import { countUsage, countedText } from '../phrases/count-usage.js';
import type { Fold } from '../phrases/train-network.js';
import { fitCounting } from './counting-model.js';

const FOLDS = 3;
const DOCUMENTS_A_DOMAIN = 1200;
const FEWEST_SPEAKERS = 4 * FOLDS;

/** The folds of each domain that has enough speakers who recur. */
export async function heldOutFolds(context: FitContext, minSpeakers: number): Promise<Fold[][]> {
  const { corpus } = context;
  const domains: Fold[][] = [];
  for (const [domain, all] of groupBy(corpus.rowsIn('train'), (row) => corpus.entries[row].domain ?? '')) {
    const rows = sampleSpeakers(corpus, all, DOCUMENTS_A_DOMAIN);
    const speakers = new Random(context.seed, 'phrase folds', domain)
      .shuffled(groupBy(rows, (row) => speakerKey(corpus.entries[row])).values())
      .filter(({ length }) => length > 1);
    if (speakers.length < FEWEST_SPEAKERS) continue;
    context.onMessage?.(`Preparing the phrases of ${domain || corpus.name}`);
    const folds: Fold[] = [];
    for (const fold of range(FOLDS)) {
      const [held, rest] = [true, false].map((wanted) =>
        speakers.filter((_, index) => (index % FOLDS === fold) === wanted).flat(),
      );
      const documents = await corpus.read(held);
      const known = (await corpus.read(rest)).map((one) => countedText(one, findRuns(one.utterances)));
      const describe = runDescriber(countUsage(known, minSpeakers));
      const texts = documents.map((document) => {
        const text = findRuns(document.utterances);
        return {
          ...{ ids: Int32Array.from(text.runs, ({ id }) => id), inputs: describe(text) },
          ...{ speaker: speakerKey(document), recording: document.conversation ?? document.id },
        };
      });
      folds.push({ texts, counted: await countedScores(documents, new Set(rest), context) });
    }
    domains.push(folds);
  }
  if (domains.length > 0) return domains;
  throw new InputError(
    `phrases.steps needs a domain in which ${FEWEST_SPEAKERS} training speakers have two documents each. Add speakers, or set it to 0.`,
  );
}

async function countedScores(
  documents: readonly Document[],
  trainRows: ReadonlySet<number>,
  given: FitContext,
): Promise<Fold['counted']> {
  const splits = given.corpus.entries.map((_, row) => (trainRows.has(row) ? ('train' as const) : undefined));
  const context = { ...given, corpus: withSplits(given.corpus, splits), isKept: undefined };
  const model = await openModel(await fitCounting(context));
  const { scorer } = model;
  const vectors = await model.embed(documents, { signal: given.signal, trimmed: true });
  const prepared = vectors.map((vector) => scorer.prepare(vector));
  return (left, right) => scorer.compare(prepared[left], prepared[right]);
}
