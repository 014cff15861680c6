// The JSON of Whisper, of the tools built on it, and of whisper.cpp.
import { groupBy } from '@parlance/core';
import { z } from 'zod';
import { type JsonObject, isObject } from '../../files/json.js';
import { columnFor, namesIn } from '../columns.js';
import { noteUnnamedVoices } from '../doubts.js';
import { type Word, turnsOfWords } from '../join-text.js';
import { withoutToolTokens } from '../lines/notices.js';
import { isUnknownVoice } from '../voice-labels.js';
import { label, serviceReader } from './service.js';

const time = z.number().nullish().catch(undefined);
const text = z.string().nullish();
const word = z.object({ word: text, text, speaker: label, speaker_id: label, start: time, end: time });

/** All that OpenAI's shortest answer has. */
const PLAIN_KEYS = ['text', 'usage', 'language', 'duration', 'task'];

function startsWith(list: unknown, ...keys: string[]): boolean {
  return (
    Array.isArray(list) && (list.length === 0 || (isObject(list[0]) && keys.some((key) => key in list[0])))
  );
}

/** Other tools write segments too, with another name for the speaker. Those are read as a table. */
function hasOtherSpeakers(segments: JsonObject[]): boolean {
  const name = columnFor('speaker', namesIn(segments[0] ?? {}));
  return name !== undefined && (!('speaker' in segments[0]) || isObject(segments[0].speaker));
}

/** Only WhisperX names speakers, and not in every segment. Asked for words alone, a service gives no segments. */
export const whisperReader = serviceReader({
  owner: "Whisper's",
  otherNames: ['whisper'],
  recognises: (content) =>
    (startsWith(content.segments, 'text') && !hasOtherSpeakers(content.segments as JsonObject[])) ||
    (typeof content.text === 'string' && Object.keys(content).every((key) => PLAIN_KEYS.includes(key))) ||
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
      text: text.catch(undefined),
    })
    .refine(({ segments, words, text }) => segments ?? words ?? text, 'it has no segments'),
  turns: ({ segments, words, text }) =>
    segments?.map((segment) => {
      const voices = [...groupBy(segment.words ?? [], ({ speaker }) => speaker ?? undefined)];
      const [commonest] = voices.sort(([, one], [, other]) => other.length - one.length);
      return { speaker: segment.speaker || commonest?.[0], text: withoutToolTokens(segment.text) };
    }) ??
    turnsOfWords(
      (words ?? [{ text }]).map((own) => ({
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
      z.object({
        text: z.string(),
        speaker: label,
        speaker_turn_next: z.boolean().nullish(),
        offsets: z.object({ from: time, to: time }).nullish(),
      }),
    ),
  }),
  turns({ transcription }, path, context) {
    if (transcription.some((segment) => segment.speaker_turn_next && !segment.speaker))
      noteUnnamedVoices(path, context);
    const segments = transcription.map(({ text, speaker, offsets }) => ({
      speaker: speaker && !isUnknownVoice(speaker) ? speaker : undefined,
      text: withoutToolTokens(text),
      start: offsets?.from && offsets.from / 1000,
      end: offsets?.to && offsets.to / 1000,
    }));
    const arePieces = segments.length > 5 && segments.every(({ text }) => /^ ?\S{0,20}$/.test(text));
    return arePieces && segments.some(({ text }) => text[0] === ' ')
      ? turnsOfWords(wordsOf(segments))
      : segments;
  },
});

/** With --max-len 1, a segment is a token, and only the first of a word's tokens opens with a space. */
function wordsOf(tokens: readonly Word[]): Word[] {
  const words: Word[] = [];
  for (const token of tokens) {
    const last = words.at(-1);
    if (last && token.text[0] !== ' ') Object.assign(last, { text: last.text + token.text, end: token.end });
    else words.push({ ...token });
  }
  return words;
}
