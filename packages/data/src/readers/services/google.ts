// Google's Speech-to-Text, v1 and v2, as the REST API, the client libraries and gcloud save it.
import { groupBy, sum } from '@parlance/core';
import { z } from 'zod';
import { isObject } from '../../files/json.js';
import { countWords } from '../../text/measure.js';
import { type Word, turnsOfWords } from '../join-text.js';
import { label, serviceReader, withVoices } from './service.js';

/** The client libraries write keys as speaker_tag, and the API as speakerTag. */
function camel<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  const rename = (key: string): string => key.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
  return z.preprocess(
    (value) =>
      isObject(value)
        ? Object.fromEntries(Object.entries(value).map(([key, own]) => [rename(key), own]))
        : value,
    schema,
  );
}

const time = z
  .union([
    z.number(),
    z.string().transform(parseFloat),
    z
      .object({ seconds: z.coerce.number().default(0), nanos: z.number().default(0) })
      .transform(({ seconds, nanos }) => seconds + nanos / 1e9),
  ])
  .nullish();
const word = camel(
  z.object({
    word: z.string().default(''),
    speakerTag: label,
    speakerLabel: label,
    startTime: time,
    endTime: time,
    startOffset: time,
    endOffset: time,
  }),
).transform((own): Word => ({
  // Japanese words come with their reading: 今朝|ケサ.
  text: own.word.replace(/\|.*/, '').replaceAll('▁', ' '),
  // Speakers are numbered from 1, and 0 means that there is none.
  speaker: own.speakerLabel || (own.speakerTag === '0' ? undefined : (own.speakerTag ?? undefined)),
  start: own.startTime ?? own.startOffset,
  end: own.endTime ?? own.endOffset,
}));
const alternative = z.object({ transcript: z.string().default(''), words: z.array(word).default([]) });
const result = camel(
  z.object({ alternatives: z.array(alternative).default([]), channelTag: label }),
).transform(({ alternatives, channelTag }) => ({
  transcript: '',
  words: [],
  ...alternatives.at(0),
  channel: channelTag,
}));
type Result = z.output<typeof result>;

/** A finished operation wraps the results, and a batch of one file wraps them in its address too. */
function resultsIn(content: unknown): unknown {
  if (!isObject(content)) return content;
  const { response, results, inlineResult, inline_result, transcript } = content;
  if (isObject(results))
    return Object.keys(results).length === 1 ? resultsIn(Object.values(results)[0]) : undefined;
  return resultsIn(results ?? response ?? inlineResult ?? inline_result ?? transcript);
}

export const googleReader = serviceReader({
  owner: "Google Speech-to-Text's",
  recognises(content) {
    const results = resultsIn(content);
    // IBM's and Speechmatics' results have alternatives too, and keep their speakers elsewhere.
    return (
      !('speaker_labels' in content) &&
      Array.isArray(results) &&
      results.some((own) => isObject(own) && 'alternatives' in own && !('type' in own))
    );
  },
  schema: z.preprocess(resultsIn, z.array(result)),
  turns(results) {
    const turns = [...groupBy(results, ({ channel }) => channel ?? '').values()].flatMap((own) =>
      saidOnce(own).flatMap((one) =>
        (hasSpeakers(one) ? turnsOfWords(one.words) : [{ text: one.transcript }]).map((turn) => ({
          ...turn,
          channel: one.channel,
        })),
      ),
    );
    return withVoices(turns);
  },
});

function hasSpeakers({ words }: Result): boolean {
  return words.some(({ speaker }) => speaker !== undefined);
}

/** With diarisation, v1 gives all the words again in its last result, or in every one when streaming. v2 does not. */
function saidOnce(results: readonly Result[]): readonly Result[] {
  const last = results.findLast(hasSpeakers);
  const before = results
    .slice(0, last ? results.lastIndexOf(last) : 0)
    .filter(({ transcript, words }) => transcript || words.length > 0);
  if (!last || before.length === 0) return results;
  const [first] = before;
  const repeatsFirst =
    first.words.length > 0
      ? last.words.length >= first.words.length &&
        first.words.every(
          ({ text, start }, index) =>
            text === last.words[index].text && (start ?? 0) === (last.words[index].start ?? start ?? 0),
        )
      : sum(last.words.map(({ text }) => countWords(text))) >=
        0.9 * sum(before.map(({ transcript }) => countWords(transcript)));
  return repeatsFirst ? results.slice(results.lastIndexOf(last)) : results;
}
