// A model that tells the invented speakers apart well, and speakers that it has not met.
import { groupBy } from '@parlance/core';
import { type Document, memoryCorpus } from '@parlance/data';
import { type Model, openModel } from '@parlance/models';
import { fitModel, loadRecipe } from '@parlance/train';
import { inventedCorpus } from './invented-corpus.js';

/** 22 speakers with four calls each. */
export const newcomers: Document[] = inventedCorpus({ speakers: 22, utterances: 30, seed: 2 }).map(
  (document) => ({
    ...document,
    speaker: `new-${document.speaker}`,
  }),
);

export const people: Document[][] = [...groupBy(newcomers, ({ speaker }) => speaker).values()];

export async function peopleModel(): Promise<Model> {
  const documents = inventedCorpus({ speakers: 60, utterances: 30 }).map((document): Document => ({
    ...document,
    split: Number(document.speaker!.slice('speaker'.length)) < 30 ? 'train' : 'dev',
  }));
  return openModel(await fitModel(await loadRecipe('stylometric'), { corpus: memoryCorpus(documents) }));
}
