// Rev's JSON: monologues of words and punctuation, in which a space is punctuation too.
import { z } from 'zod';
import { joinText } from '../join-text.js';
import { label, serviceReader } from './service.js';

const name = z.string().nullish();

export const revReader = serviceReader({
  owner: "Rev's",
  recognises: ({ monologues }) => Array.isArray(monologues),
  schema: z.object({
    speakers: z.array(z.object({ id: label, name })).nullish(),
    monologues: z.array(
      z.object({
        speaker: label,
        speaker_name: name,
        speaker_info: z.object({ display_name: name }).nullish(),
        elements: z.array(z.object({ type: z.string(), value: z.string() })),
      }),
    ),
  }),
  turns: ({ speakers, monologues }) =>
    monologues.map(({ speaker, speaker_name, speaker_info, elements }) => {
      // The other types stand for what could not be heard, or was not speech, and so does a word such as <laugh>.
      const values = elements
        .filter(({ type, value }) => (type === 'text' || type === 'punct') && !/^<[^<>]+>$/.test(value))
        .map(({ value }) => value);
      const named =
        speaker_info?.display_name ?? speaker_name ?? speakers?.find(({ id }) => id === speaker)?.name;
      return {
        speaker: named ?? speaker ?? undefined,
        text: values.some((value) => /\s/.test(value)) ? values.join('') : joinText(values),
      };
    }),
});
