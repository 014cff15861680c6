// The JSON of Whisper, of the tools built on it, and of whisper.cpp.
import { groupBy } from '@parlance/core';
import { z } from 'zod';
import { isObject } from '../../files/json.js';
import { noteUnnamedVoices } from '../doubts.js';
import { turnsOfWords } from '../join-text.js';
import { withoutToolTokens } from '../lines/notices.js';
import { isUnknownVoice } from '../voice-labels.js';
import { label, serviceReader } from './service.js';

const time = z.number().nullish().catch(undefined);
const text = z.string().nullish();
const word = z.object({ word: text, text, speaker: label, speaker_id: label, start: time, end: time });

function startsWith(list: unknown, ...keys: string[]): boolean {
  return (
    Array.isArray(list) && (list.length === 0 || (isObject(list[0]) && keys.some((key) => key in list[0])))
  );
}

/** Only WhisperX names speakers, and not in every segment. Asked for words alone, a service gives no segments. */
export const whisperReader = serviceReader({
  owner: "Whisper's",
  otherNames: ['whisper'],
  recognises: (content) =>
    startsWith(content.segments, 'text') ||
    (!('speaker' in content) &&
      !('segments' in content) &&
      'text' in content &&
      startsWith(content.words, 'start')),
  schema: z
    .object({
      segments: z
        .array(
          z.object({
            text: z.string(),
            speaker: label,
            words: z.array(z.object({ speaker: label })).nullish(),
          }),
        )
        .nullish(),
      words: z.array(word).nullish().catch(undefined),
    })
    .refine(({ segments, words }) => segments ?? words, 'it has no segments'),
  turns: ({ segments, words }) =>
    segments?.map((segment) => {
      const voices = [...groupBy(segment.words ?? [], ({ speaker }) => speaker ?? undefined)];
      const [commonest] = voices.sort(([, one], [, other]) => other.length - one.length);
      return { speaker: segment.speaker || commonest?.[0], text: withoutToolTokens(segment.text) };
    }) ??
    turnsOfWords(
      words!.map((own) => ({
        ...own,
        text: own.word ?? own.text ?? '',
        speaker: own.speaker ?? own.speaker_id ?? undefined,
      })),
    ),
});

export const whisperCppReader = serviceReader({
  owner: "whisper.cpp's",
  otherNames: ['whisper.cpp', 'whispercpp'],
  recognises: ({ transcription }) => startsWith(transcription, 'offsets', 'timestamps'),
  schema: z.object({
    transcription: z.array(
      z.object({ text: z.string(), speaker: label, speaker_turn_next: z.boolean().nullish() }),
    ),
  }),
  turns({ transcription }, path, context) {
    if (transcription.some((segment) => segment.speaker_turn_next && !segment.speaker))
      noteUnnamedVoices(path, context);
    return transcription.map(({ text, speaker }) => ({
      speaker: speaker && !isUnknownVoice(speaker) ? speaker : undefined,
      text: withoutToolTokens(text),
    }));
  },
});
