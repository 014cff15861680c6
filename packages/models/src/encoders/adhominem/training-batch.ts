// AdHominem's training batches: which windows of each document are read, and who shares dropout masks.
import { type Random, range } from '@parlance/core';
import type { Arrays, TensorData } from '@parlance/engine';
import type { Network } from '../../network/definition.js';
import { roundUpToBucket } from '../../network/padding.js';
import type { Transcript } from '../../parts.js';
import { adhominemInputs, windowDocument, windowStarts } from './inputs.js';
import type { AdhominemRecipe } from './recipe.js';
import { tokeniseDocument } from '../../network/tokens.js';
import type { AdhominemVocabulary } from './vocabulary.js';

/** Windows carry nearly all the work, so their buckets are the finest. */
const BUCKET_RATIOS = { windows: 1.08, words: 1.6, windowsEach: 1.6 };

/** How often training hides the topic, so that the unknown-topic token is learned too. */
const UNKNOWN_TOPIC_RATE = 0.1;

/** The tokeniser never gives this, so it is an unknown word without characters. */
const DROPPED_WORD = '';

function chooseStarts(tokenCount: number, recipe: AdhominemRecipe, random: Random): number[] {
  const { randomWindows, windowLength, hopLength, maxWindows } = recipe;
  if (randomWindows) {
    const places = Math.max(tokenCount - windowLength, 0) + 1;
    return range(randomWindows).map(() => random.below(places));
  }
  const starts = windowStarts(tokenCount, hopLength);
  const first =
    starts.length > maxWindows && random.chance(0.5) ? random.below(starts.length - maxWindows + 1) : 0;
  return starts.slice(first, first + maxWindows);
}

function indexArray(values: number[], length: number): TensorData<Int32Array> {
  return { shape: [length], values: Int32Array.from({ length }, (_, index) => values[index] ?? index) };
}

/** The second document of each pair takes the first one's masks, window by window. */
function pairMaskRows(windowCounts: number[], windowTotal: number): Arrays {
  const windowRows: number[] = [];
  windowCounts.forEach((count, document) => {
    const first = windowRows.length;
    const partnerCount = document % 2 ? windowCounts[document - 1] : 0;
    for (let place = 0; place < count; place++)
      windowRows.push(first + place - (place < partnerCount ? partnerCount : 0));
  });
  return {
    windowMaskRows: indexArray(windowRows, windowTotal),
    documentMaskRows: indexArray(
      windowCounts.map((_, document) => document - (document % 2)),
      windowCounts.length,
    ),
  };
}

export function adhominemPreparer(
  recipe: AdhominemRecipe,
  vocabulary: AdhominemVocabulary,
): Network['prepare'] {
  const tokenised = new WeakMap<Transcript, string[]>();
  const tokensOf = (transcript: Transcript, random: Random): string[] => {
    const tokens = tokenised.get(transcript) ?? tokeniseDocument(transcript.utterances);
    tokenised.set(transcript, tokens);
    const rate = recipe.dropout.words;
    return rate === 0 ? tokens : tokens.map((token) => (random.chance(rate) ? DROPPED_WORD : token));
  };

  return (transcripts, draw) => {
    if (!draw)
      return adhominemInputs(
        transcripts.map((each) => windowDocument(each, recipe)),
        vocabulary,
        recipe,
      );
    const documents = transcripts.map((transcript, index) => {
      const random = draw.each[index];
      const tokens = tokensOf(transcript, random);
      const topic = random.chance(UNKNOWN_TOPIC_RATE) ? undefined : transcript.topic;
      return { tokens, starts: chooseStarts(tokens.length, recipe, random), topic };
    });
    const inputs = adhominemInputs(documents, vocabulary, recipe, (count, of) =>
      recipe.randomWindows && of !== 'words' ? count : roundUpToBucket(count, BUCKET_RATIOS[of]),
    );
    const windowCounts = [...inputs.windowCounts.values];
    return draw.sharePairMasks
      ? { ...inputs, ...pairMaskRows(windowCounts, inputs.tokens.shape[0]) }
      : inputs;
  };
}
