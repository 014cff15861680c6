// Turns documents into AdHominem's input arrays, for training and for ONNX alike. Each distinct word of a
// batch is listed once, so the character convolution runs once per word and not once per token.
import { range, sum } from '@parlance/core';
import { spokenWords } from '@parlance/data';
import type { TensorData } from '@parlance/engine';
import type { Transcript } from '../../parts.js';
import type { AdhominemSettings } from './settings.js';
import { tokeniseDocument } from '../../network/tokens.js';
import { type AdhominemVocabulary, PADDING_ID } from './vocabulary.js';

/** A document's tokens and the places where its windows start. */
export interface WindowedDocument {
  tokens: string[];
  starts: number[];
  topic?: string;
}

/** Unused places hold 0. */
export type AdhominemInputs = Record<
  /** [words]: each distinct word's row in the word table. Word 0 is padding. */
  | 'wordIds'
  /** [words, charactersPerWord]: rows of the character table. */
  | 'characterIds'
  /** [windows, windowLength (+ 1 with the topic prefix)]: indices into `wordIds`. */
  | 'tokens'
  /** [windows]: the real tokens of each window, the prefix included. */
  | 'tokenCounts'
  /** [documents, most windows in a document]: indices into `tokens`. */
  | 'windows'
  /** [documents] */
  | 'windowCounts',
  TensorData<Int32Array>
>;

export function windowStarts(tokenCount: number, hopLength: number): number[] {
  return range(Math.ceil(tokenCount / hopLength)).map((index) => index * hopLength);
}

/** The windows that are read when the model is used. */
export function windowDocument(
  { utterances, topic }: Transcript,
  settings: AdhominemSettings,
): WindowedDocument {
  const tokens = tokeniseDocument(utterances);
  return {
    tokens,
    starts: windowStarts(tokens.length, settings.hopLength).slice(
      0,
      settings.readWindows ?? settings.maxWindows,
    ),
    topic,
  };
}

/** The words after the last window that is read. */
export function unreadWords(transcript: Transcript, settings: AdhominemSettings): number {
  const { utterances } = transcript;
  const lastStart = ((settings.readWindows ?? settings.maxWindows) - 1) * settings.hopLength;
  const read = lastStart + settings.windowLength;
  // A token takes at least one character, so most texts need no tokenising.
  if (sum(utterances.map(({ length }) => length + 1)) <= read) return 0;
  return spokenWords(tokeniseDocument(utterances).slice(read)).length;
}

/** `roundUp` may enlarge the counts of words and windows, so that a compiled step sees few shapes. */
export function adhominemInputs(
  documents: readonly WindowedDocument[],
  vocabulary: AdhominemVocabulary,
  settings: AdhominemSettings,
  roundUp: (count: number, of: 'words' | 'windows' | 'windowsEach') => number = (count) => count,
): AdhominemInputs {
  const table = new WordTable(vocabulary, settings);
  const counts = documents.map(({ starts }) => starts.length);
  const total = roundUp(
    counts.reduce((a, b) => a + b),
    'windows',
  );
  const widest = roundUp(Math.max(...counts), 'windowsEach');
  const width = settings.windowLength + Number(settings.topicPrefix);

  const tokens = zeros([total, width]);
  const tokenCounts = zeros([total]);
  tokenCounts.values.fill(1); // An unused window holds one padding token, so that its softmax is defined.
  const windows = zeros([documents.length, widest]);
  let window = 0;
  documents.forEach((document, row) => {
    const prefix = settings.topicPrefix ? [table.topicIndex(document.topic)] : [];
    document.starts.forEach((start, place) => {
      const words = document.tokens.slice(start, start + settings.windowLength);
      tokens.values.set([...prefix, ...words.map((word) => table.wordIndex(word))], window * width);
      tokenCounts.values[window] = prefix.length + words.length;
      windows.values[row * widest + place] = window++;
    });
  });

  const wordIds = zeros([roundUp(table.rows.length, 'words')]);
  const characterIds = zeros([wordIds.shape[0], settings.charactersPerWord]);
  table.rows.forEach(({ id, spelling }, index) => {
    wordIds.values[index] = id;
    characterIds.values.set(spelling, index * settings.charactersPerWord);
  });
  const windowCounts = { shape: [documents.length], values: Int32Array.from(counts) };
  return { wordIds, characterIds, tokens, tokenCounts, windows, windowCounts };
}

function zeros(shape: number[]): TensorData<Int32Array> {
  return { shape, values: new Int32Array(shape.reduce((a, b) => a * b)) };
}

/** The distinct words and topics of one batch. */
class WordTable {
  readonly rows: { id: number; spelling: number[] }[] = [{ id: PADDING_ID, spelling: [] }];
  readonly #indices = new Map<string | number, number>();

  constructor(
    private readonly vocabulary: AdhominemVocabulary,
    private readonly settings: AdhominemSettings,
  ) {}

  wordIndex(word: string): number {
    const { vocabulary, settings } = this;
    const shown = settings.maskUnknownSpelling && !vocabulary.hasWord(word) ? '' : word;
    const known = this.#indices.get(shown);
    if (known !== undefined) return known;
    const spelling = [...shown]
      .slice(0, settings.charactersPerWord)
      .map((each) => vocabulary.characterId(each));
    return this.#add(shown, vocabulary.wordId(shown), spelling);
  }

  topicIndex(topic: string | undefined): number {
    const id = this.vocabulary.topicId(topic);
    return this.#indices.get(id) ?? this.#add(id, id, []);
  }

  #add(key: string | number, id: number, spelling: number[]): number {
    this.#indices.set(key, this.rows.length);
    return this.rows.push({ id, spelling }) - 1;
  }
}
