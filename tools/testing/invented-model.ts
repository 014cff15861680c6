// A small real model, and the invented corpus that it was fitted on.
import { type Document, type Trimming, assignSplits, memoryCorpus, withSplits } from '@parlance/data';
import { openModel } from '@parlance/models';
import { fitModel, loadRecipe } from '@parlance/train';
import { inventedCorpus } from './invented-corpus.js';

export const documents: Document[] = inventedCorpus({ speakers: 60, utterances: 30 });

export async function inventedModel(trimming?: Trimming) {
  const whole = memoryCorpus(documents, trimming);
  const corpus = withSplits(whole, assignSplits(whole, { dev: 0.25, test: 0.35 }));
  return { corpus, model: await openModel(await fitModel(await loadRecipe('tfidf'), { corpus })) };
}
