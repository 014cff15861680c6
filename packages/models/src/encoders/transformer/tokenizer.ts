// Turns an utterance into token ids as a tokenizer.json describes, with truncation and a cache of words.
import { InputError, messageOf } from '@parlance/core';
import { maskWords } from './masking.js';
import { RecentCache } from './recent-cache.js';

const CACHED_WORDS = 200_000;
/** Text past this many characters for each allowed token is never read, so a huge utterance costs little. */
const CHARACTERS_PER_TOKEN = 256;
/** Splits before a lone space, where neither BERT's nor RoBERTa's tokenizer can join anything. */
const WORD_START = /(?<=\S)(?= \S)/u;
const MASK_TOKENS = ['[MASK]', '<mask>'];

/** The part of @huggingface/tokenizers that is used. Its own declarations do not resolve in an ES module. */
interface Library {
  model?: { vocab: unknown[] };
  encode(text: string, options?: { add_special_tokens: boolean }): { ids: number[] };
  decode(ids: number[], options: { clean_up_tokenization_spaces: boolean }): string;
}

interface Normalizer {
  type: string;
  normalizers?: Normalizer[];
}

interface Description {
  normalizer?: Normalizer | null;
  pre_tokenizer?: { type: string; use_regex?: boolean } | null;
  added_tokens: { content: string; rstrip?: boolean }[];
}

/** With `keptWords`, every other word becomes the mask token. */
export async function loadTokenizer(
  tokenizerJson: string,
  keptWords?: readonly string[],
): Promise<Tokenizer> {
  const library = (await import('@huggingface/tokenizers')) as {
    Tokenizer: new (description: Description, config: object) => Library;
  };
  try {
    const description = JSON.parse(tokenizerJson) as Description;
    const masking = keptWords && { kept: new Set(keptWords), mask: maskTokenOf(description) };
    return new Tokenizer(new library.Tokenizer(description, {}), worksWordByWord(description), masking);
  } catch (error) {
    throw new InputError(`tokenizer.json is not a tokenizer that Parlance can use: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

function maskTokenOf({ added_tokens: added }: Description): string {
  const token = added.find(({ content }) => MASK_TOKENS.includes(content));
  if (!token) throw new Error(`content masking needs the token ${MASK_TOKENS.join(' or ')}.`);
  return token.content;
}

function worksWordByWord({ normalizer, pre_tokenizer: splitter, added_tokens: added }: Description): boolean {
  return (
    (normalizer?.normalizers ?? (normalizer ? [normalizer] : [])).every(({ type }) =>
      ['BertNormalizer', 'NFC', 'Lowercase'].includes(type),
    ) &&
    (splitter?.type === 'BertPreTokenizer' ||
      (splitter?.type === 'ByteLevel' && splitter.use_regex !== false)) &&
    added.every(({ content, rstrip }) => !rstrip && !content.includes(' '))
  );
}

export class Tokenizer {
  readonly #words = new RecentCache<number[]>(CACHED_WORDS);
  readonly #opening: number[];
  readonly #closing: number[];

  constructor(
    private readonly library: Library,
    private readonly wordByWord: boolean,
    readonly masking?: { kept: ReadonlySet<string>; mask: string },
  ) {
    const special = library.encode('').ids;
    if (special.length !== 2) throw new Error('it must put one special token before a text and one after.');
    this.#opening = special.slice(0, 1);
    this.#closing = special.slice(1);
  }

  /** At most `maxTokens` ids, the start and end tokens included. */
  encode(text: string, maxTokens: number): number[] {
    const room = maxTokens - this.#closing.length;
    const read = text.slice(0, maxTokens * CHARACTERS_PER_TOKEN);
    const ids = [...this.#opening];
    for (const piece of this.wordByWord ? read.split(WORD_START) : [read]) {
      if (ids.length >= room) break;
      let known = this.#words.get(piece);
      if (!known) {
        const shown = this.masking ? maskWords(piece, this.masking.kept, this.masking.mask) : piece;
        known = this.library.encode(shown, { add_special_tokens: false }).ids;
        if (this.wordByWord && piece.length <= CHARACTERS_PER_TOKEN) this.#words.set(piece, known);
      }
      for (let place = 0; place < known.length && ids.length < room; place++) ids.push(known[place]);
    }
    ids.push(...this.#closing);
    return ids;
  }

  /** Refuses a tokenizer that can give ids past the end of the model's word table. */
  checkFits(vocabularySize: number): void {
    const needed = this.library.model?.vocab.length ?? 0;
    if (needed > vocabularySize) {
      throw new InputError(
        `tokenizer.json has ${needed} entries and the weights have ${vocabularySize}: they belong to different models.`,
      );
    }
  }

  /** The text of one token, for display. */
  textOf(id: number): string {
    return this.library.decode([id], { clean_up_tokenization_spaces: false }).trim();
  }
}
