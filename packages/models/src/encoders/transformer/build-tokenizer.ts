// Builds a tokenizer.json from a corpus, for training from scratch. It is a byte-level BPE like RoBERTa's, so any
// script survives; its merges spell out the commonest words, and only those that several speakers used.
import { InputError, range } from '@parlance/core';

export interface TokenizerSettings {
  /** The most entries, the 260 special and byte tokens included. */
  size: number;
  /** A word enters only if this many speakers used it, which keeps names and account numbers out. */
  minSpeakers: number;
  /** Default: false. */
  lowercase?: boolean;
}

type Merge = [left: string, right: string];

interface Spoken {
  speaker: string;
  utterances: readonly string[];
}

const SPECIAL_TOKENS = ['<pad>', '<s>', '</s>', '<mask>'];
const MAX_WORD_BYTES = 48;
/** The rule by which a byte-level tokenizer splits text before merging (Radford et al. 2019). */
const PIECES = /'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+/gu;

/** The printable character that stands for each byte. */
const BYTE_SYMBOLS = ((): string[] => {
  let spare = 256;
  const isPrintable = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return range(256).map((byte) => String.fromCodePoint(isPrintable(byte) ? byte : spare++));
})();

export async function buildTokenizer(
  documents: Iterable<Spoken> | AsyncIterable<Spoken>,
  settings: TokenizerSettings,
): Promise<{ tokenizerJson: string; vocabularySize: number }> {
  const vocabulary = firstVocabulary();
  if (settings.size < vocabulary.size) {
    throw new InputError(`A vocabulary needs at least ${vocabulary.size} entries, not ${settings.size}.`);
  }
  const merges: Merge[] = [];
  addWords(vocabulary, merges, await commonWords(documents, settings), settings.size);
  const byteLevel = { type: 'ByteLevel', add_prefix_space: true, trim_offsets: true, use_regex: true };
  const tokenizer = {
    version: '1.0',
    truncation: null,
    padding: null,
    // The other special tokens are not listed here, so "<s>" in a transcript stays text.
    added_tokens: [
      {
        id: 3,
        content: '<mask>',
        special: true,
        lstrip: true,
        rstrip: false,
        single_word: false,
        normalized: false,
      },
    ],
    normalizer: settings.lowercase
      ? { type: 'Sequence', normalizers: [{ type: 'NFC' }, { type: 'Lowercase' }] }
      : { type: 'NFC' },
    pre_tokenizer: byteLevel,
    post_processor: {
      type: 'RobertaProcessing',
      cls: ['<s>', 1],
      sep: ['</s>', 2],
      trim_offsets: true,
      add_prefix_space: true,
    },
    decoder: byteLevel,
    model: { type: 'BPE', vocab: Object.fromEntries(vocabulary), merges },
  };
  return { tokenizerJson: JSON.stringify(tokenizer), vocabularySize: vocabulary.size };
}

/**
 * Adds the words that a new tokenizer of `size` entries would have to one that `buildTokenizer` made. Known tokens
 * keep their ids. `parts` holds the ids of the two tokens that each new one joins.
 */
export async function extendTokenizer(
  tokenizerJson: string,
  documents: AsyncIterable<Spoken>,
  { size, minSpeakers }: TokenizerSettings,
): Promise<{ tokenizerJson: string; vocabularySize: number; parts: number[][] }> {
  const tokenizer = JSON.parse(tokenizerJson) as {
    normalizer: { type: string };
    model: { vocab: Record<string, number>; merges: Merge[] };
  };
  const lowercase = tokenizer.normalizer.type === 'Sequence';
  const words = await commonWords(documents, { size, minSpeakers, lowercase });
  const wanted = addWords(firstVocabulary(), [], words, size);
  const { vocab, merges } = tokenizer.model;
  const vocabulary = new Map(Object.entries(vocab));
  const known = vocabulary.size;
  addWords(vocabulary, merges, wanted, Infinity);
  const parts: number[][] = [];
  for (const merge of merges) {
    const added = vocabulary.get(merge.join(''))! - known;
    if (added >= 0) parts[added] ??= merge.map((token) => vocabulary.get(token)!);
  }
  tokenizer.model.vocab = Object.fromEntries(vocabulary);
  return { tokenizerJson: JSON.stringify(tokenizer), vocabularySize: vocabulary.size, parts };
}

function firstVocabulary(): Map<string, number> {
  return new Map([...SPECIAL_TOKENS, ...BYTE_SYMBOLS].map((token, id) => [token, id]));
}

/** Adds the merges that make each word one token, while there is room. Returns the words that got them. */
function addWords(vocabulary: Map<string, number>, merges: Merge[], words: string[], size: number): string[] {
  const ranks = new Map(merges.map((merge, index) => [merge.join(' '), index + 1]));
  return words.filter((word) => {
    let parts = applyMerges(
      [...Buffer.from(word)].map((byte) => BYTE_SYMBOLS[byte]),
      ranks,
    );
    if (vocabulary.size + parts.length - 1 > size) return false;
    // A new merge has the lowest priority, so it cannot change how an earlier word is spelt.
    while (parts.length > 1) {
      const [left, right] = parts;
      ranks.set(`${left} ${right}`, merges.push([left, right]));
      if (!vocabulary.has(left + right)) vocabulary.set(left + right, vocabulary.size);
      parts = applyMerges(parts, ranks);
    }
    return true;
  });
}

/** The words that enough speakers used, commonest first. */
async function commonWords(
  documents: Iterable<Spoken> | AsyncIterable<Spoken>,
  { minSpeakers, lowercase }: TokenizerSettings,
): Promise<string[]> {
  const uses = new Map<string, { count: number; speakers: string[] }>();
  for await (const { speaker, utterances } of documents) {
    for (const utterance of utterances) {
      const text = (lowercase ? utterance.toLowerCase() : utterance).normalize('NFC');
      for (const [word] of (text.startsWith(' ') ? text : ` ${text}`).matchAll(PIECES)) {
        let use = uses.get(word);
        if (!use) uses.set(word, (use = { count: 0, speakers: [] }));
        use.count++;
        if (use.speakers.length < minSpeakers && !use.speakers.includes(speaker)) use.speakers.push(speaker);
      }
    }
  }
  return [...uses]
    .filter(
      ([word, { speakers }]) => speakers.length >= minSpeakers && Buffer.byteLength(word) <= MAX_WORD_BYTES,
    )
    .sort(([a, first], [b, second]) => second.count - first.count || (a < b ? -1 : 1))
    .map(([word]) => word);
}

function applyMerges(symbols: readonly string[], ranks: ReadonlyMap<string, number>): string[] {
  const parts = [...symbols];
  for (;;) {
    const pairRanks = parts.slice(1).map((right, place) => ranks.get(`${parts[place]} ${right}`) ?? Infinity);
    const best = Math.min(...pairRanks);
    if (best === Infinity) return parts;
    const place = pairRanks.indexOf(best);
    parts.splice(place, 2, parts[place] + parts[place + 1]);
  }
}
