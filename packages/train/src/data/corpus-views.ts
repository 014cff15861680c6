// A corpus seen through a change, without a copy of its text.
import {
  type Corpus,
  type Document,
  type Normalisation,
  indexedCorpus,
  memoryCorpus,
  normalise,
} from '@parlance/data';

export function normalised(corpus: Corpus, name: Normalisation): Corpus {
  if (name === 'none') return corpus;
  return indexedCorpus(corpus.name, corpus.trimming, corpus.entries, {
    read: async (rows) =>
      (await corpus.read(rows)).map(({ utterances }) => ({ utterances: normalise(utterances, name) })),
    close: () => corpus.close(),
  });
}

/** The corpus with more documents after its own. */
export function extended(corpus: Corpus, documents: readonly Document[]): Corpus {
  const own = corpus.entries.length;
  return indexedCorpus(
    corpus.name,
    corpus.trimming,
    [...corpus.entries, ...memoryCorpus(documents).entries],
    {
      async read(rows) {
        const stored = await corpus.read(rows.filter((row) => row < own));
        let next = 0;
        return rows.map((row) => (row < own ? stored[next++] : documents[row - own]));
      },
      close: () => corpus.close(),
    },
  );
}
