// Deepgram's response: utterances if it was asked for them, and the same speech as words for each channel.
import { z } from 'zod';
import { isObject } from '../../files/json.js';
import { type Word, turnsOfWords } from '../join-text.js';
import { label, serviceReader, withVoices } from './service.js';

const time = z.number().nullish();
const word = z.object({
  word: z.string(),
  punctuated_word: z.string().nullish(),
  speaker: label,
  start: time,
  end: time,
});
const alternative = z.object({ transcript: z.string().nullish(), words: z.array(word).nullish() });

export const deepgramReader = serviceReader({
  owner: "Deepgram's",
  recognises: ({ results }) => isObject(results) && Array.isArray(results.channels),
  schema: z.object({
    results: z.object({
      channels: z.array(z.object({ alternatives: z.array(alternative) })),
      utterances: z.array(z.object({ transcript: z.string(), speaker: label, channel: label })).nullish(),
    }),
  }),
  turns({ results: { channels, utterances } }) {
    if (utterances?.length)
      return withVoices(utterances.map(({ transcript, ...voice }) => ({ ...voice, text: transcript })));
    const words = channels.flatMap(
      ({ alternatives }, index): (Omit<Word, 'speaker'> & { channel: string })[] => {
        const [best, channel] = [alternatives.at(0), String(index)];
        if (!best?.words?.length) return best?.transcript ? [{ text: best.transcript, channel }] : [];
        return best.words.map((own) => ({ ...own, text: own.punctuated_word ?? own.word, channel }));
      },
    );
    return turnsOfWords(withVoices(words));
  },
});
