// The same documents cut shorter or laid out another way, to see what that does to a model.
import { Random, type TaskOptions } from '@parlance/core';
import { type Corpus, type Trial, indexedCorpus } from '@parlance/data';
import type { Model } from '@parlance/models';
import { type Embedded, embedDocuments } from '@parlance/models/internal';

const SAMPLED_DOCUMENTS = 1000;
const SAMPLED_TRIALS = 20_000;

/** `rewrite` gets each text after the model's trimming, which counts lines. `task` names the work. */
export function embedRewritten(
  model: Model,
  corpus: Corpus,
  rows: readonly number[],
  rewrite: (utterances: readonly string[]) => string[],
  task: string,
  options: TaskOptions,
): Promise<Embedded> {
  const entries = corpus.entries.map((entry) => (entry.trimming ? { ...entry, trimming: undefined } : entry));
  const rewritten = indexedCorpus(corpus.name, model.stored.trimming, entries, {
    read: async (wanted) =>
      (await corpus.read(wanted)).map((document) => ({
        utterances: rewrite(model.trimDocument(corpus, document).utterances),
      })),
    close: () => Promise.resolve(),
  });
  // The texts as they were have already given their warnings.
  const { signal, onProgress } = options;
  return embedDocuments(model, rewritten, rows, {
    signal,
    onProgress: (step) => onProgress?.({ ...step, task }),
  });
}

/** All of the trials or, if embedding them many times over would be slow, a random part. */
export function affordableTrials<T extends Trial>(trials: readonly T[], seed = 0): T[] {
  const documents = new Set<string>();
  const sample: T[] = [];
  for (const trial of new Random(seed, 'affordable trials').shuffled(trials)) {
    const isPaidFor = documents.has(trial.left) && documents.has(trial.right);
    if (!isPaidFor && documents.size >= SAMPLED_DOCUMENTS) continue;
    documents.add(trial.left).add(trial.right);
    if (sample.push(trial) === SAMPLED_TRIALS) break;
  }
  return sample;
}
