// Amazon Transcribe's JSON: a list of words and punctuation, joined to speakers by start time or listed by channel.
import { z } from 'zod';
import { isObject } from '../../files/json.js';
import { PAUSE_SECONDS, joinText } from '../join-text.js';
import type { Turn } from '../reader.js';
import { serviceReader } from './service.js';

const time = z.coerce.number().optional();
const itemSchema = z.object({
  type: z.string(),
  start_time: time,
  end_time: time,
  speaker_label: z.string().optional(),
  alternatives: z.array(z.object({ content: z.string() })).min(1),
});
const segmentSchema = z.object({ speaker_label: z.string(), items: z.array(z.object({ start_time: time })) });
const channelSchema = z.object({ channel_label: z.string(), items: z.array(itemSchema) });
const schema = z.object({
  results: z.object({
    items: z.array(itemSchema),
    speaker_labels: z.object({ segments: z.array(segmentSchema) }).nullish(),
    channel_labels: z.object({ channels: z.array(channelSchema) }).nullish(),
  }),
});

type Item = z.output<typeof itemSchema>;
type Segment = z.output<typeof segmentSchema>;

export const awsTranscribeReader = serviceReader({
  owner: "Amazon Transcribe's",
  otherNames: ['aws'],
  recognises: ({ results }) =>
    isObject(results) &&
    ['transcripts', 'items', 'speaker_labels', 'channel_labels'].some((key) => key in results),
  schema,
  turns({ results }) {
    const channels = results.channel_labels?.channels;
    if (channels) return channels.flatMap(({ items, channel_label }) => turnsOf(items, [], channel_label));
    return turnsOf(results.items, results.speaker_labels?.segments ?? []);
  },
});

function turnsOf(items: readonly Item[], segments: readonly Segment[], channel?: string): Turn[] {
  const segmentAt = new Map(
    segments.flatMap((segment) => segment.items.map(({ start_time }) => [start_time, segment] as const)),
  );
  const turns: { speaker?: string; words: string[] }[] = [];
  let previous: Item | undefined;
  for (const item of items) {
    const [{ content }] = item.alternatives;
    const last = turns.at(-1);
    if (item.type === 'punctuation') {
      if (last) last.words[last.words.length - 1] += content;
      continue;
    }
    const segment = segmentAt.get(item.start_time);
    const speaker = channel ?? item.speaker_label ?? segment?.speaker_label;
    const isBreak = segment
      ? segment !== segmentAt.get(previous?.start_time)
      : (item.start_time ?? 0) - (previous?.end_time ?? 0) >= PAUSE_SECONDS;
    if (last && last.speaker === speaker && !isBreak) last.words.push(content);
    else turns.push({ speaker, words: [content] });
    previous = item;
  }
  return turns.map(({ speaker, words }) => ({ speaker, text: joinText(words) }));
}
