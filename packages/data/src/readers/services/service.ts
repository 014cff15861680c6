// What the JSON of the speech recognition services has in common.
import { InputError, groupBy } from '@parlance/core';
import { z } from 'zod';
import { type JsonObject, parseJson } from '../../files/json.js';
import { decodeEntities } from '../entities.js';
import { withLabelsInText } from '../lines/labels-in-text.js';
import type { ReadContext, TranscriptReader, Turn } from '../reader.js';

/** A speaker or a channel: some services number them, and some name them. */
export const label = z.union([z.string(), z.number().transform(String)]).nullish();

interface Service<Schema extends z.ZodType> {
  /** Completes "is not … JSON". */
  owner: string;
  otherNames?: string[];
  recognises(content: JsonObject): boolean;
  schema: Schema;
  turns(content: z.output<Schema>, path: string, context: ReadContext): (Turn & Pick<Voiced, 'channel'>)[];
}

export function serviceReader<Schema extends z.ZodType>(service: Service<Schema>): TranscriptReader {
  return {
    extensions: ['json'],
    hasAnyExtension: true,
    otherNames: service.otherNames,
    async recognises({ name }, peek) {
      const content = /\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(name) ? undefined : await peek.json();
      return content !== undefined && service.recognises(content);
    },
    parse(text, path, context) {
      const { data, error } = service.schema.safeParse(parseJson(text, path));
      if (!error) {
        const turns = withoutCopies(service.turns(data, path, context), path, context);
        return withLabelsInText(turns.map((turn) => ({ ...turn, text: decodeEntities(turn.text) })));
      }
      // One fault is usually repeated in every word.
      const [{ path: keys, message }] = error.issues;
      throw new InputError(
        `${path} is not ${service.owner} JSON: ${[keys.join('.'), message].filter(Boolean).join(': ')}`,
      );
    },
  };
}

interface Voiced {
  speaker?: string | null;
  channel?: string | null;
}

/** A recording with the same sound on two channels is transcribed twice. */
function withoutCopies(turns: (Turn & Voiced)[], path: string, context: ReadContext): Turn[] {
  const channels = [...groupBy(turns, ({ channel }) => channel ?? undefined).values()];
  const texts = channels.map((own) => own.map(({ text }) => text).join(' '));
  const copies = new Set(
    channels.filter((_, index) => texts[index].length > 100 && texts.indexOf(texts[index]) < index).flat(),
  );
  if (copies.size > 0)
    context.leaveOut('utterances', 'a channel that is a copy of another', path, copies.size);
  return turns.filter((turn) => !copies.has(turn));
}

/** Names each voice. Where there are several channels, speaker 0 of one is not speaker 0 of another. */
export function withVoices<Part extends Voiced>(
  parts: readonly Part[],
): (Part & Pick<Turn, 'speaker' | 'isLocal'>)[] {
  const channels = new Map<Voiced['channel'], Set<Voiced['speaker']>>();
  for (const { channel, speaker } of parts)
    channels.set(channel, (channels.get(channel) ?? new Set()).add(speaker));
  return parts.map((part) => {
    const { channel, speaker } = part;
    if (channels.size < 2 || !channel) return { ...part, speaker: speaker ?? undefined };
    const own = speaker && channels.get(channel)!.size > 1 ? ` speaker ${speaker}` : '';
    return { ...part, speaker: `channel ${channel}${own}`, isLocal: true };
  });
}
