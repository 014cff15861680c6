// Finds again the splits that `train` made for a corpus that had none.
import { type Corpus, withSplits } from '@parlance/data';
import { lastingSpeaker } from '@parlance/data/internal';
import type { Model } from './model.js';

/** A corpus that has splits is returned as it is. In any other, the speakers new to the model form `test`. */
export function withModelSplits(corpus: Corpus, model: Model): Corpus {
  if (corpus.entries.some(({ split }) => split !== undefined)) return corpus;
  const speakers = corpus.entries.flatMap((entry) => lastingSpeaker(entry) ?? []);
  const [train, dev] = (['train', 'dev'] as const).map(
    (split) => new Set(model.seenSpeakers(speakers, split)),
  );
  return withSplits(
    corpus,
    corpus.entries.map(lastingSpeaker).map((speaker) => {
      if (speaker === undefined) return undefined;
      return train.has(speaker) ? 'train' : dev.has(speaker) ? 'dev' : 'test';
    }),
  );
}
