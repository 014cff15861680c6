// Azure's batch and fast transcriptions. Each also gives the whole text once more, which is not read.
import { z } from 'zod';
import { label, serviceReader, withVoices } from './service.js';

const offset = z.coerce.number().catch(0);
const voice = { speaker: label, channel: label, offsetInTicks: offset, offsetMilliseconds: offset };
const best = z.object({ display: z.string().nullish(), lexical: z.string().nullish() });

export const azureReader = serviceReader({
  owner: "Azure's",
  recognises: (content) =>
    'recognizedPhrases' in content || ('combinedPhrases' in content && 'phrases' in content),
  schema: z
    .object({
      recognizedPhrases: z.array(z.object({ ...voice, nBest: z.array(best).nullish() })).optional(),
      phrases: z.array(z.object({ ...voice, text: z.string() })).optional(),
    })
    .refine(
      ({ recognizedPhrases, phrases }) => recognizedPhrases ?? phrases,
      'it has no recognizedPhrases or phrases',
    ),
  turns: ({ recognizedPhrases, phrases = [] }) =>
    withVoices(
      recognizedPhrases?.map(({ nBest, ...own }) => ({
        ...own,
        text: nBest?.[0]?.display ?? nBest?.[0]?.lexical ?? '',
      })) ?? phrases,
    ).sort(
      (one, other) =>
        one.offsetInTicks - other.offsetInTicks || one.offsetMilliseconds - other.offsetMilliseconds,
    ),
});
