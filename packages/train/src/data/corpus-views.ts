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
  return name === 'none' ? corpus : rewritten(corpus, ({ utterances }) => normalise(utterances, name));
}

export function rewritten(corpus: Corpus, rewrite: (document: Document) => readonly string[]): Corpus {
  return indexedCorpus(corpus.name, corpus.trimming, corpus.entries, {
    read: async (rows) =>
      (await corpus.read(rows)).map((document) => ({ utterances: [...rewrite(document)] })),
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
