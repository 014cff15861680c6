// Whisper's and WhisperX's JSON. Only WhisperX names speakers, and not in every segment.
import { checkSettings, groupBy } from '@parlance/core';
import { z } from 'zod';
import { hasKey, parseJson } from '../files/json.js';
import { transcriptReader } from './reader.js';

const speaker = z.union([z.string(), z.number().transform(String)]).nullish();
const schema = z.object({
  segments: z.array(z.object({ text: z.string(), speaker, words: z.array(z.object({ speaker })).nullish() })),
});

export const whisperReader = transcriptReader(
  ['json'],
  // Plain Whisper starts with the whole text, which may be longer than the head.
  (head) =>
    /^\s*\{/.test(head) &&
    !hasKey(head, 'results') &&
    (hasKey(head, 'segments') ||
      hasKey(head, 'word_segments') ||
      /^\s*\{\s*"text"\s*:\s*"[^"]*$/.test(head.replace(/\\./g, ''))),
  (text, path) =>
    checkSettings(schema, parseJson(text, path), `${path} is not Whisper's JSON`).segments.map((segment) => {
      const voices = [...groupBy(segment.words ?? [], (word) => word.speaker ?? undefined)];
      const [commonest] = voices.sort(([, one], [, other]) => other.length - one.length);
      return { speaker: segment.speaker || commonest?.[0], text: segment.text };
    }),
);
