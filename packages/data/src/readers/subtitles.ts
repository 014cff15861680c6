// WebVTT (Zoom, Teams) and SRT. Both are cues: perhaps an id, a timing line, then text.
import { InputError } from '@parlance/core';
import { acceptedNames, splitName } from './names.js';
import { type Turn, linesOf, transcriptReader } from './reader.js';

interface Cue {
  line: number;
  lines: string[];
}

interface Caption extends Turn {
  /** Marked with a dash or >>: somebody else speaks. */
  isChange?: boolean;
}

const TIMING = /^[ \t]*\d[\d:.,]{2,20}[ \t]*-->/m;
const CUE_NUMBER = /^(?:\d+|[\da-f-]{36}\S*)$/;
const NOT_A_CUE = /^(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)/;
const VOICE = /<v(?:\.[^\s<>]*)?[ \t]([^<>]*)>/;
const TAG = /<\/?(?:[a-z]|\d\d?:)[^<>]*>|\{\\[^{}]*\}/gi;
const CHANGE = /^(?:>>|- )\s*/;
const ENTITIES = new Map(
  Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ', lrm: '', rlm: '' }),
);

export const webVttReader = transcriptReader(
  ['vtt', 'txt'],
  (head) => head.trimStart().startsWith('WEBVTT'),
  (text, path) => parseSubtitles(text, path, true),
);

export const srtReader = transcriptReader(
  ['srt', 'vtt', 'txt'],
  (head) => TIMING.test(head),
  (text, path) => parseSubtitles(text, path, false),
);

function parseSubtitles(text: string, path: string, isWebVtt: boolean): Turn[] {
  const cues = cuesOf(linesOf(text).map((line) => line.trim()));
  if (cues.length === 0 && !text.trimStart().startsWith('WEBVTT')) {
    throw new InputError(`${path} has no cue. A cue starts with a line like 00:00:01.000 --> 00:00:02.500.`);
  }
  const hasVoices = cues.some(({ lines }) => lines.some((line) => VOICE.test(line)));
  const captions = hasVoices ? cues.flatMap(voicedCaptions) : prefixedCaptions(cues);
  const named = captions.filter(({ speaker }) => speaker).length;
  if (named === 0) return captions;
  // Zoom and Teams name every cue that they can place. Subtitles name a speaker only when the speaker changes.
  const repeatsNames = captions.some(
    ({ speaker }, index) => speaker && speaker === captions[index - 1]?.speaker,
  );
  const namesMost = 2 * named > captions.length;
  const namesEveryCue = isWebVtt ? repeatsNames || namesMost : repeatsNames && namesMost;
  return namesEveryCue ? captions : continueSpeakers(captions);
}

function cuesOf(lines: readonly string[]): Cue[] {
  const cues: Cue[] = [];
  let isComment = false;
  lines.forEach((line, index) => {
    const startsBlock = !lines[index - 1];
    if (!line) isComment = false;
    else if (TIMING.test(line)) {
      isComment = false;
      cues.push({ line: index + 1, lines: [] });
    } else if (startsBlock && NOT_A_CUE.test(line)) isComment = true;
    else if (!isComment && !isCueId(lines, index)) cues.at(-1)?.lines.push(line);
  });
  return cues;
}

function isCueId(lines: readonly string[], index: number): boolean {
  const [before = '', next = '', afterNext = ''] = [lines[index - 1], lines[index + 1], lines[index + 2]];
  if (TIMING.test(before)) return false;
  const isNumber = CUE_NUMBER.test(lines[index]);
  // Editors that mistake CRLF put a blank line after every line.
  return TIMING.test(next) ? !before || isNumber : isNumber && !before && !next && TIMING.test(afterNext);
}

function voicedCaptions({ line, lines }: Cue): Caption[] {
  const [unvoiced, ...rest] = lines.join(' ').split(VOICE);
  const captions: Caption[] = [{ text: plain(unvoiced), line }];
  for (let index = 0; index < rest.length; index += 2) {
    captions.push({ speaker: plain(rest[index]), text: plain(rest[index + 1]), line });
  }
  return captions.filter(({ text }) => text);
}

function prefixedCaptions(cues: readonly Cue[]): Caption[] {
  const captions: Caption[] = [];
  for (const { line, lines } of cues) {
    lines.map(plain).forEach((text, index) => {
      const isChange = CHANGE.test(text);
      if (index === 0 || isChange) captions.push({ text: text.replace(CHANGE, ''), line, isChange });
      else captions.at(-1)!.text += `\n${text}`;
    });
  }
  const candidates = captions.map(({ text }) => splitName(text.split('\n', 1)[0]));
  const names = acceptedNames(candidates);
  // A known name may also open a later line of a cue.
  return captions.flatMap((caption) => {
    const parts: Caption[] = [];
    for (const text of caption.text.split('\n')) {
      const named = splitName(text);
      if (named && names.has(named.name))
        parts.push({ speaker: named.name, text: named.text, line: caption.line });
      else if (parts.length === 0) parts.push({ ...caption, text });
      else parts.at(-1)!.text += ` ${text}`;
    }
    return parts;
  });
}

/** Unnamed cues belong to the last name, and one that continues a sentence joins its utterance. */
function continueSpeakers(captions: readonly Caption[]): Turn[] {
  const turns: Turn[] = [];
  captions.forEach((caption, index) => {
    const last = turns.at(-1);
    if (!last || caption.speaker || caption.isChange) turns.push({ ...caption });
    else if (/\p{Sentence_Terminal}["'”’]?$/u.test(captions[index - 1].text)) {
      turns.push({ ...caption, speaker: last.speaker });
    } else last.text += ` ${caption.text}`;
  });
  return turns;
}

function plain(markup: string): string {
  return markup
    .replace(TAG, '')
    .replace(/&(#\d{1,6}|#x[\da-f]{1,5}|[a-z]{2,4});/gi, (entity, name: string) =>
      name[0] === '#'
        ? String.fromCodePoint(Number(`0${name.slice(1)}`) || 32)
        : (ENTITIES.get(name) ?? entity),
    )
    .trim();
}
