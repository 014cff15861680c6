// From the turns of one conversation to passages, whichever format held them.
import { InputError, sum } from '@parlance/core';
import { type Source, placeOf, readWhole } from '../files/source.js';
import { LIMITS, describeLimit } from '../limits.js';
import { squeeze } from '../text/normalise.js';
import { markupIn } from './doubts.js';
import type { Passage, PassageReader, ReadContext, Reader, Turn } from './reader.js';
import { codesAmong } from './voice-labels.js';

export function asPassageReader(reader: Reader): PassageReader {
  if ('read' in reader) return reader;
  return {
    ...reader,
    kind: 'transcript',
    async *read(source, context) {
      yield passagesOf(await reader.parse(await readWhole(source), source.path, context), source, context);
    },
  };
}

function passagesOf(turns: readonly Turn[], source: Source, context: ReadContext): Passage[] {
  const labels = [...new Set(turns.map(({ speaker }) => speaker ?? ''))].filter(Boolean);
  const codes = codesAmong(labels);
  const passages: Passage[] = [];
  const unnamed: string[] = [];
  let previous: Turn | undefined;
  for (const turn of turns) {
    const voice = turn.speaker?.trim() || context.options.unnamed !== 'previous' ? turn : previous;
    previous = voice;
    const speaker = squeeze(voice?.speaker ?? '') || undefined;
    if (speaker && speaker.length > LIMITS.label) {
      throw new InputError(
        `${placeOf(source, turn.line)}: a name is longer than the limit of ${describeLimit(LIMITS.label)}.`,
      );
    }
    const utterance = squeeze(turn.text);
    if (!utterance) continue;
    if (speaker || labels.length === 0) {
      const isLocal = voice?.isLocal ?? codes.has(speaker ?? '');
      const { role, gender } = voice ?? {};
      passages.push({
        speaker,
        role,
        gender,
        isLocal,
        utterances: [utterance],
        isPart: true,
        line: turn.line,
      });
    } else {
      const reason = 'no speaker is named (--unnamed previous gives them to the speaker before)';
      context.leaveOut('utterances', reason, placeOf(source, turn.line));
      unnamed.push(utterance);
    }
  }

  const markup = markupIn(turns.map(({ text }) => text.trim()).filter(Boolean));
  if (markup) context.doubt(`${source.path}: ${markup}`);
  const lost = sum(unnamed.map(({ length }) => length));
  const kept = sum(passages.map(({ utterances }) => utterances[0].length));
  if (unnamed.length > passages.length ? lost > kept : lost > 2 * kept + 500) {
    context.doubt(
      `${source.path}: most of its speech names no speaker, and was left out (utterances: ${unnamed.length}). ` +
        'If a name stands only where the speaker changes, pass --unnamed previous.',
    );
  }
  return passages;
}
