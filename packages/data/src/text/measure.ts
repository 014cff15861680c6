// Counting, hashing and halving a document's text.
import { createHash } from 'node:crypto';

const SPACE = 0x20;
const FIRST_KANA = 0x3040;
const LAST_HAN = 0x9fff;

/** Runs of characters between spaces. Each Chinese or Japanese character counts as a word. */
export function countWords(text: string): number {
  let words = 0;
  let wasInk = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= FIRST_KANA && code <= LAST_HAN) {
      words++;
      wasInk = 0;
    } else {
      // In arithmetic, because a branch here is mispredicted at every word.
      const isInk = (SPACE - code) >>> 31;
      words += isInk & ~wasInk;
      wasInk = isInk;
    }
  }
  return words;
}

export interface TextMeasures {
  utteranceCount: number;
  wordCount: number;
  textHash: string;
}

/** Of a document's utterances, with a NUL between them. */
export function hashText(joined: string | Uint8Array): string {
  return createHash('sha256').update(joined).digest().toString('hex', 0, 12);
}

export function measureText(utterances: readonly string[]): TextMeasures {
  const text = utterances.join('\0');
  return {
    utteranceCount: utterances.length,
    wordCount: countWords(text),
    textHash: hashText(text),
  };
}

/** One of two disjoint parts that together hold the whole text. A lone utterance is cut near its middle. */
export function halfOf(utterances: readonly string[], half: 'first' | 'second'): string[] {
  if (utterances.length !== 1) {
    const middle = Math.ceil(utterances.length / 2);
    return half === 'first' ? utterances.slice(0, middle) : utterances.slice(middle);
  }
  const words = utterances[0].trim().split(/\s+/);
  const [pieces, glue] = words.length > 1 ? [words, ' '] : [words[0].match(/\P{M}\p{M}*/gu) ?? [], ''];
  const middle = Math.ceil(pieces.length / 2);
  return [(half === 'first' ? pieces.slice(0, middle) : pieces.slice(middle)).join(glue)].filter(Boolean);
}
