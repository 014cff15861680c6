// AssemblyAI's transcript: utterances if it was asked for speakers or channels, and otherwise words.
import { InputError } from '@parlance/core';
import { z } from 'zod';
import { turnsOfWords } from '../join-text.js';
import { label, serviceReader } from './service.js';

const seconds = z
  .number()
  .transform((milliseconds) => milliseconds / 1000)
  .nullish();
const parts = z
  .array(z.object({ text: z.string(), speaker: label, channel: label, start: seconds, end: seconds }))
  .nullish();

export const assemblyAiReader = serviceReader({
  owner: "AssemblyAI's",
  recognises: (content) =>
    ('audio_url' in content && 'status' in content) ||
    'acoustic_model' in content ||
    ('status' in content && 'text' in content && ('utterances' in content || 'words' in content)),
  schema: z.object({
    text: z.string().nullish(),
    error: z.string().nullish(),
    utterances: parts,
    words: parts,
  }),
  turns({ text, error, utterances, words }, path) {
    if (error) throw new InputError(`${path} is of a transcription that failed: ${error}`);
    // With several channels, a speaker's label already says which: 1A, 1B, 2A.
    const voiced = (utterances?.length ? utterances : (words ?? [])).map(({ speaker, channel, ...part }) => ({
      ...part,
      speaker: speaker ?? channel ?? undefined,
      isLocal: /^\d*[A-Z]{0,2}$/.test(speaker ?? ''),
    }));
    if (voiced.length === 0) return [{ text: text ?? '' }];
    return utterances?.length ? voiced : turnsOfWords(voiced);
  },
});
