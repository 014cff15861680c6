// How much of a document a transformer reads, and as which tokens.
import { sum } from '@parlance/core';
import { spokenWords } from '@parlance/data';
import type { Transcript } from '../../parts.js';
import type { TransformerSettings } from './settings.js';
import type { Tokenizer } from './tokenizer.js';

/** The episode attention grows with the square of this. */
export const MAX_UTTERANCES = 8192;
/** Enough of a cut utterance to tell how many tokens its words take. */
const MEASURED_TOKENS = 1 << 16;

export class UtteranceReader {
  /** The opening token and the prompt's, which come before an utterance's own. */
  readonly leadingTokens: number;

  constructor(
    readonly tokenizer: Tokenizer,
    private readonly settings: Pick<TransformerSettings, 'maxTokens' | 'prompt'>,
  ) {
    this.leadingTokens = tokenizer.encode(settings.prompt?.trimEnd() ?? '', settings.maxTokens).length - 1;
  }

  /** A document with no utterances counts as one empty utterance, so that every document has a vector. */
  textsOf({ utterances }: Transcript): readonly string[] {
    return utterances.length > 0 ? utterances.slice(0, MAX_UTTERANCES) : [''];
  }

  encode(text: string, maxTokens = this.settings.maxTokens): number[] {
    return this.tokenizer.encode((this.settings.prompt ?? '') + text, maxTokens);
  }

  /** Whether over half of a document goes unread. `encoded` tells which utterances to look at. */
  isMostlyCut(utterances: readonly string[], encoded: readonly { tokens: number }[]): boolean {
    const full = utterances.filter((_, index) => encoded[index].tokens === this.settings.maxTokens);
    const characters = (texts: readonly string[]): number => sum(texts.map(({ length }) => length));
    if (2 * characters(full) <= characters(utterances)) return false;
    return 2 * this.unreadWords({ utterances: full }) > spokenWords(utterances).length;
  }

  /** Of an utterance that is cut, the words are taken to be spread evenly over the tokens. */
  unreadWords(transcript: Transcript): number {
    const { maxTokens } = this.settings;
    const cut = this.textsOf(transcript).map((text) => {
      const { length } = this.encode(text, Math.max(MEASURED_TOKENS, maxTokens + 1));
      if (length <= maxTokens) return 0;
      const ownTokens = length - this.leadingTokens - 1;
      return Math.ceil((spokenWords([text]).length * (length - maxTokens)) / ownTokens);
    });
    return sum(cut) + spokenWords(transcript.utterances.slice(MAX_UTTERANCES)).length;
  }
}
