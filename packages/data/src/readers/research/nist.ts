// NIST's transcripts, as SCTK defines them: STM has a segment on each line, and CTM a word.
import { InputError } from '@parlance/core';
import { type Source, placeOf, quote, readLines } from '../../files/source.js';
import { PAUSE_SECONDS, joinText } from '../join-text.js';
import { at, toGender, toLabel } from '../labels.js';
import { type Passage, type PassageReader, linesOf } from '../reader.js';

const TIME = String.raw`-?\d+(?:\.\d*)?|-?\.\d+`;
/** Recording, channel, speaker, start, end, perhaps <labels>, then the words. */
const SEGMENT = new RegExp(
  String.raw`^(\S+)\s+\S+\s+(\S+)\s+(?:${TIME})\s+(?:${TIME})(?:\s+(<[^<>]*>))?(?:\s+(.*))?$`,
  's',
);
const TYPE = 'lex|frag|fp|(?:un|for|non)-?lex|misc|noscore|<?NA>?';
/** Recording, channel, start, duration, word, and perhaps its confidence, type and speaker. */
const WORD = new RegExp(
  String.raw`^(\S+)\s+(\S+)\s+(${TIME}|\*)\s+(${TIME}|\*)\s+(\S+)(?:\s+(?:(?:${TIME})(?:[eE][+-]?\d+)?|<?NA>?))?(?:\s+(${TYPE}))?(?:\s+(\S+))?$`,
);
const NOT_SPEECH = /^(?:inter_?segment_gap|excluded_region|ignore_time_segment_in_scoring)$/i;
/** As Kaldi's lexicons spell it. */
const SILENCE = /^(?:!?SIL|!?sil|SPN|spn)$/;

export const stmReader: PassageReader = {
  kind: 'table',
  extensions: ['stm'],
  hasAnyExtension: true,
  recognises: async ({ name }, peek) =>
    /\.stm(?:\.gz)?$/i.test(name) ||
    isAll(await peek.head(), /^\S+\s+[AB\d]\s+\S+\s+\d+\.\d+\s+\d+\.\d+(?:\s|$)/i),
  async *read(source, context) {
    for await (const lines of fieldsOf(source, SEGMENT, 'recording channel speaker start end words')) {
      yield lines.flatMap(([line, recording, speaker, labels = '', words = '']): Passage[] => {
        const text =
          NOT_SPEECH.test(speaker) || NOT_SPEECH.test(words) ? '' : spokenIn(withoutId(words, recording));
        if (!text) {
          context.leaveOut('rows', 'no speech', placeOf(source, line));
          return [];
        }
        const gender = toGender(/[<,](male|female)[,>]/i.exec(labels)?.[1]);
        return [{ conversation: recording, speaker, gender, utterances: [text], isPart: true, line }];
      });
    }
  },
};

export const ctmReader: PassageReader = {
  kind: 'table',
  extensions: ['ctm'],
  hasAnyExtension: true,
  recognises: async ({ name }, peek) =>
    /\.ctm(?:\.gz)?$/i.test(name) ||
    isAll(await peek.head(), /^\S+\s+[AB\d]\s+\d+\.\d+\s+\d+\.\d+\s+\S+(?:\s+[\d.]+)?$/i),
  async *read(source) {
    // By recording and voice, since the channels of a call may be interleaved.
    const open = new Map<string, { passage: Passage; end: number }>();
    const closed = ({ passage }: { passage: Passage }): Passage => ({
      ...passage,
      utterances: [textOf(passage.utterances)],
    });
    let isAlternative = false;
    for await (const lines of fieldsOf(source, WORD, 'recording channel start duration word')) {
      const passages: Passage[] = [];
      for (const [line, recording, channel, start, duration, written, type, named] of lines) {
        // Of a recogniser's alternatives, the first is read.
        if (/^<ALT(?:_END)?>$/i.test(written)) isAlternative = written.length === '<ALT>'.length;
        const isOther = isAlternative || SILENCE.test(written) || /^(?:non-?lex|misc)/i.test(type ?? '');
        // NeMo's aligner writes a whole segment as one word.
        const word = isOther ? '' : spokenIn(written.replaceAll('<space>', ' '));
        if (!word) continue;
        const speaker = named === undefined || /^(?:<?NA>?|null)$/i.test(named) ? channel : named;
        const key = `${recording} ${speaker}`;
        let utterance = open.get(key);
        if (utterance && Number(start) - utterance.end >= PAUSE_SECONDS) passages.push(closed(utterance));
        if (!utterance || Number(start) - utterance.end >= PAUSE_SECONDS) {
          const isLocal = speaker === channel;
          utterance = {
            passage: { conversation: recording, speaker, isLocal, utterances: [], isPart: true, line },
            end: 0,
          };
          open.set(key, utterance);
        }
        utterance.passage.utterances.push(word);
        utterance.end = Number(start) + Number(duration);
      }
      yield passages;
    }
    yield [...open.values()].map(closed);
  },
};

/** A recogniser's word pieces mark where each word starts. */
function textOf(tokens: readonly string[]): string {
  return joinText(tokens[0].startsWith('▁') ? tokens.join('').split('▁') : tokens);
}

/** TED-LIUM ends each segment with its id, in the brackets of an optional word. */
function withoutId(words: string, recording: string): string {
  const at = words.lastIndexOf(`(${recording}-`);
  return at >= 0 && /^\S+\)$/.test(words.slice(at)) ? words.slice(0, at) : words;
}

function isEntry(line: string): boolean {
  return line !== '' && !line.startsWith(';;');
}

function isAll(head: string, pattern: RegExp): boolean {
  const lines = linesOf(head)
    .map((line) => line.trim())
    .filter(isEntry)
    .slice(0, 20);
  return lines.length > 1 && lines.every((line) => pattern.test(line));
}

/** Each line's number, and what the pattern captures. The first two captures are labels. */
async function* fieldsOf(
  source: Source,
  pattern: RegExp,
  needs: string,
): AsyncGenerator<[number, ...string[]][]> {
  for await (const lines of readLines(source)) {
    yield lines.flatMap(({ number, text }): [number, ...string[]][] => {
      const entry = text.trim();
      if (!isEntry(entry)) return [];
      return at(source.path, number, () => {
        const fields = pattern.exec(entry)?.slice(1);
        if (!fields) throw new InputError(`a line needs the fields "${needs}", and this is ${quote(entry)}.`);
        toLabel(fields[0], 'recording');
        toLabel(fields[1], 'speaker');
        return [[number, ...fields]];
      });
    });
  }
}

/** The words without the scorer's markup: the first of { um / uh }, (optional) words, word;tags, <sil> and {NOISE}. */
function spokenIn(written: string): string {
  return written
    .replace(/\{([^{}]*)\}/g, (_, inside: string) =>
      inside.includes('/') ? ` ${inside.split('/', 1)[0]} ` : ' ',
    )
    .split(/\s+/)
    .map((token) =>
      token
        .replace(/(?<!\\);(?=.).*/, '')
        .replaceAll('\\;', ';')
        .replace(/(?<=.)\(\d\)$/, '')
        .replace(/^\(%?(.+)\)$/, '$1'),
    )
    .filter((word) => word && word !== '@' && !/^<[^<>]*>$/.test(word))
    .join(' ');
}
