// AdHominem's training batches: which windows of each document are read, and who shares dropout masks.
import { type Random, groupBy, range, sum } from '@parlance/core';
import type { Arrays } from '@parlance/engine';
import type { Draw, Network } from '../../network/definition.js';
import { keyOf, roundUpToBucket, roundUpToShare } from '../../network/padding.js';
import type { Transcript } from '../../parts.js';
import {
  type AdhominemInputs,
  type WindowedDocument,
  adhominemInputs,
  windowDocument,
  windowStarts,
} from './inputs.js';
import type { AdhominemRecipe } from './recipe.js';
import { tokeniseDocument } from '../../network/tokens.js';
import type { AdhominemVocabulary } from './vocabulary.js';

/** The more work a size decides, the finer its buckets. */
const BUCKET_RATIOS = { windows: 1.08, uses: 1.08, words: 1.25, windowsEach: 1.6 };

/** With a larger share of distinct uses, as in short windows, looking them up costs more than it saves. */
const MOST_DISTINCT = 0.8;

/** TensorFlow copies each step's slice of a tensor, unless the slice begins at a multiple of 64 bytes. */
const ALIGNED_WINDOWS = 16;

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

/** Ties each dropout mask to a word, a window or a document, wherever in a chunk it stands. A pair may share them. */
function dropoutKeys(
  { characterIds, tokens, windowCounts }: AdhominemInputs,
  { first = 0, sharePairMasks }: Draw,
): Arrays {
  const documentKeys = windowCounts.values.map((_, place) =>
    sharePairMasks ? (first + place) & ~1 : first + place,
  );
  const windowKeys = new Int32Array(tokens.shape[0]);
  windowKeys.set(
    [...documentKeys].flatMap((key, document) =>
      range(windowCounts.values[document]).map((place) => keyOf([key, place])),
    ),
  );
  const [words, slots] = characterIds.shape;
  const wordKeys = Int32Array.from({ length: words }, (_, word) =>
    keyOf(characterIds.values.subarray(word * slots, (word + 1) * slots)),
  );
  return Object.fromEntries(
    Object.entries({ documentKeys, windowKeys, wordKeys }).map(([name, values]) => [
      name,
      { shape: [values.length], values },
    ]),
  );
}

/**
 * A use is a word under one dropout mask, which is what the LSTM reads. Speech repeats its words, so there are often far
 * fewer uses than tokens. `uses` has the shape of `tokens`, and indexes `useWords` and `useKeys`.
 */
function distinctUses({ tokens, wordIds }: AdhominemInputs, windowKeys: ArrayLike<number>): Arrays {
  const [windows, width] = tokens.shape;
  const [uses, words, keys] = range(3).map(() => new Int32Array(tokens.values.length));
  const latestUse = new Int32Array(wordIds.values.length).fill(-1);
  let count = 0;
  for (const [key, sharing] of groupBy(range(windows), (window) => windowKeys[window])) {
    const firstUse = count;
    for (const window of sharing) {
      for (let place = window * width; place < (window + 1) * width; place++) {
        const word = tokens.values[place];
        if (latestUse[word] < firstUse) {
          words[count] = word;
          keys[count] = key;
          latestUse[word] = count++;
        }
        uses[place] = latestUse[word];
      }
    }
  }
  const size = roundUpToBucket(count, BUCKET_RATIOS.uses);
  if (size > MOST_DISTINCT * uses.length) return {};
  return {
    uses: { shape: tokens.shape, values: uses },
    useWords: { shape: [size], values: words.slice(0, size) },
    useKeys: { shape: [size], values: keys.slice(0, size) },
  };
}

/** With `fewShapes`, one free size decides the others. */
function padderFor(
  recipe: AdhominemRecipe,
  documents: WindowedDocument[],
  { fewShapes }: Draw,
): Parameters<typeof adhominemInputs>[3] {
  const { randomWindows, maxWindows, windowLength } = recipe;
  if (!fewShapes)
    return (count, of) => {
      if (randomWindows && of !== 'words') return count;
      const unit = of === 'windows' ? ALIGNED_WINDOWS : 1;
      return unit * roundUpToBucket(count / unit, BUCKET_RATIOS[of]);
    };
  const windowsEach = randomWindows || maxWindows;
  const windows = roundUpToShare(
    sum(documents.map(({ starts }) => starts.length)),
    documents.length * windowsEach,
  );
  // Every token could be a new word, besides padding and each document's topic.
  const words = windows * windowLength + 1 + documents.length;
  return (count, of) =>
    randomWindows && of === 'words' ? roundUpToShare(count, words) : { windows, windowsEach, words }[of];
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
    const inputs = adhominemInputs(documents, vocabulary, recipe, padderFor(recipe, documents, draw));
    const keys = dropoutKeys(inputs, draw);
    return { ...inputs, ...keys, ...(!draw.fewShapes && distinctUses(inputs, keys.windowKeys.values)) };
  };
}
