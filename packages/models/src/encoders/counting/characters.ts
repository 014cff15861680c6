// The text itself as a vector, for the compression scorer: its code points, padded with zeros.
import { spokenWords } from '@parlance/data';
import { z } from 'zod';
import type { Encoder, StoredPart } from '../../parts.js';
import { settingsOf } from '../../stored-values.js';
import { embedEach } from './terms.js';

export const charactersShape = {
  maxCharacters: z.int().min(1).max(1_000_000).default(24_000).describe('Text beyond this is not read.'),
};

export function loadCharactersEncoder(stored: StoredPart): Encoder {
  const { maxCharacters } = settingsOf(stored, z.object(charactersShape));
  const vectorOf = (text: string): Float32Array => {
    const vector = new Float32Array(maxCharacters);
    let length = 0;
    for (const character of text) {
      if (length === maxCharacters) break;
      if (character !== '\0') vector[length++] = character.codePointAt(0)!;
    }
    return vector;
  };
  return {
    dimension: maxCharacters,
    unreadWords: ({ utterances }) => spokenWords([utterances.join(' ').slice(maxCharacters)]).length,
    embed: (transcripts, options) =>
      embedEach(transcripts, ({ utterances }) => vectorOf(utterances.join(' ').normalize('NFC')), options),
  };
}
