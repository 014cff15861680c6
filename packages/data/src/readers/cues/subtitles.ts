// WebVTT (Zoom, Teams, YouTube) and SRT. Both are cues: perhaps an id, a timing line, then text.
import { InputError } from '@parlance/core';
import { extensionOf, placeOf } from '../../files/source.js';
import { marksChanges, noteUnnamedVoices } from '../doubts.js';
import { escapedOnce } from '../entities.js';
import { joinText } from '../join-text.js';
import { looksLikeName } from '../lines/names.js';
import { isStageDirection } from '../lines/notices.js';
import { readSpokenLines, reportUnspoken } from '../lines/read-lines.js';
import { plainLabel } from '../lines/split-line.js';
import { markTimes, withoutMarks } from '../lines/time-marks.js';
import { type ReadContext, type TranscriptReader, type Turn, linesOf } from '../reader.js';
import { isUnknownVoice } from '../voice-labels.js';
import { VOICE, plainCue, voiceSpans } from './cue-text.js';
import { type Caption, withoutRepeats } from './repeats.js';

interface Cue {
  line: number;
  start: number;
  end: number;
  id?: string;
  lines: string[];
}

interface Part {
  line: number;
  speaker?: string;
  pieces: string[];
  /** Marked with a dash or >>: somebody else speaks. */
  isChange?: boolean;
}

// YouTube's SBV has a comma for the arrow. A line with words after its times is no timing, but for WebVTT's settings.
const TIMING =
  /^[ \t]{0,40}(\d[\d:.,]{2,20})[ \t]{0,8}(?:-->|(?<=\d:\d\d\.\d{3}),(?=\d+:))[ \t]{0,8}(\d[\d:.,]{2,20})?(?:[ \t]{1,8}[\w-]{1,20}:[^\s:]{1,40}){0,8}[ \t]*$/m;
/** WebVTT ignores whatever follows the times, and in SubRip it is text. Teams writes some times as 0:0:-1.-170. */
const LOOSE_TIMING = /^(\d[\d:.,-]{2,20}?)[ \t]{0,8}-->[ \t]{0,8}(\d[\d:.,-]{2,20})?(?<rest>.*)/m;
const CUE_NUMBER = /^(?:\d+|[\da-f-]{36}\S*)$/;
const NOT_A_CUE = /^(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)/;
const CHANGE = /^(?:>>+|[-–] )\s*/;

export const webVttReader: TranscriptReader = {
  extensions: ['vtt'],
  otherNames: ['webvtt', 'zoom', 'teams'],
  hasAnyExtension: true,
  recognises: async (_, peek) => isWebVtt(await peek.head()),
  parse: (text, path, context) => parseSubtitles(text, path, true, context),
};

export const srtReader: TranscriptReader = {
  extensions: ['srt', 'vtt', 'sbv'],
  otherNames: ['sbv'],
  hasAnyExtension: true,
  recognises: async (source, peek) =>
    TIMING.test(await peek.head()) || (extensionOf(source) === 'srt' && LOOSE_TIMING.test(await peek.head())),
  parse: (text, path, context) => parseSubtitles(text, path, false, context),
};

function isWebVtt(text: string): boolean {
  return text.trimStart().startsWith('WEBVTT');
}

function parseSubtitles(text: string, path: string, isVtt: boolean, context: ReadContext): Turn[] {
  const cues = cuesOf(linesOf(escapedOnce(text)), isVtt, (line) =>
    context.leaveOut('lines', 'outside any cue', placeOf({ path }, line)),
  );
  if (cues.length === 0 && !isWebVtt(text)) {
    throw new InputError(`${path} has no cue. A cue starts with a line like 00:00:01.000 --> 00:00:02.500.`);
  }
  const hasVoices = cues.some(({ lines }) => lines.some((line) => VOICE.test(line)));
  const names = hasVoices ? undefined : namesInIds(cues);
  const captions = withoutRepeats(
    cues.flatMap((cue, index) => captionsOf(cue, hasVoices, names?.[index])),
    path,
    context,
  );
  const parts = hasVoices || names ? captions.map(voicedPart) : labelledParts(captions, path, context);
  const named = parts.filter(({ speaker }) => speaker).length;
  if (named === 0 && marksChanges(text)) noteUnnamedVoices(path, context);
  // Zoom and Teams name every cue that they can place. Subtitles name a speaker only when the speaker changes.
  const repeatsNames = parts.some(({ speaker }, index) => speaker && speaker === parts[index - 1]?.speaker);
  const namesMost = 2 * named > parts.length;
  const namesEveryCue = isVtt ? repeatsNames || namesMost : repeatsNames && namesMost;
  return (named === 0 || namesEveryCue ? parts : continueSpeakers(parts)).map(
    ({ line, speaker, pieces }) => ({
      line,
      speaker,
      text: joinText(pieces),
    }),
  );
}

function cuesOf(written: readonly string[], isVtt: boolean, onStray: (line: number) => void): Cue[] {
  const lines = written.map((line) => line.trim());
  const timings = lines.map((line) =>
    /^\d/.test(line)
      ? (TIMING.exec(line) ?? (isVtt || line.includes(':') ? LOOSE_TIMING.exec(line) : null))
      : null,
  );
  // Editors that mistake CRLF put a blank line after every line.
  const isDoubleSpaced = timings.every((timing, index) => !timing || !written[index + 1]);
  const isId = (index: number): boolean => {
    if (timings[index - 1]) return false;
    const [isFirst, isNumber] = [!lines[index - 1], CUE_NUMBER.test(lines[index])];
    return timings[index + 1]
      ? isFirst || isNumber
      : isNumber && isFirst && !lines[index + 1] && Boolean(timings[index + 2]);
  };
  const cues: Cue[] = [];
  let [isComment, isEnded] = [false, true];
  lines.forEach((line, index) => {
    const timing = timings[index];
    if (timing) {
      [isComment, isEnded] = [false, false];
      const start = secondsIn(timing[1]);
      const id = lines[index - 1] && isId(index - 1) ? lines[index - 1] : undefined;
      const rest = isVtt ? undefined : timing.groups?.rest.trim();
      const end = timing[2] ? secondsIn(timing[2]) : start;
      cues.push({ line: index + 1, start, end, id, lines: rest ? [rest] : [] });
    } else if (!line) {
      isComment = false;
      // In WebVTT an empty line ends the cue. SubRip's players are more forgiving.
      isEnded ||= isVtt && !isDoubleSpaced && !written[index] && Boolean(cues.at(-1)?.lines.length);
    } else if (!lines[index - 1] && NOT_A_CUE.test(line) && (isVtt || isEnded)) isComment = true;
    else if (isComment || isId(index)) return;
    else if (isEnded) onStray(index + 1);
    else cues.at(-1)!.lines.push(line);
  });
  return cues;
}

/** Webex names the speaker in each cue's id: `3 "Ana Ruiz" (1234)`. Ids that are only ids never recur. */
function namesInIds(cues: readonly Cue[]): (string | undefined)[] | undefined {
  const names = cues.map(({ id = '' }) => {
    const quoted = /^\d+ "(.+)"(?: \(\d+\))?$/.exec(id)?.[1];
    return quoted ?? (id.length <= 80 && /\p{L}/u.test(id) && looksLikeName(id) ? id : undefined);
  });
  const given = names.filter(Boolean);
  const distinct = new Set(given).size;
  const areNames =
    cues.some(({ id }) => id?.includes(' "')) || (distinct > 1 && distinct < 0.7 * given.length);
  return areNames && 2 * given.length > cues.length ? names : undefined;
}

function secondsIn(time: string): number {
  return time
    .replace(',', '.')
    .split(':')
    .reduce((seconds, part) => 60 * seconds + (Number(part) || 0), 0);
}

function captionsOf({ line, start, end, lines }: Cue, hasVoices: boolean, named?: string): Caption[] {
  const markup = lines.join('\n');
  return (hasVoices ? voiceSpans(markup) : [{ speaker: named, text: plainCue(markup) }]).flatMap(
    ({ speaker, text: whole }) => {
      const text = whole
        .split('\n')
        .map((part) => part.replace(/\s+/g, ' ').trim())
        .filter(Boolean)
        .join('\n');
      return text ? [{ line, start, end, speaker, text, markup }] : [];
    },
  );
}

function voicedPart({ line, speaker: written = '', text }: Caption): Part {
  const speaker = plainLabel(written);
  const isUnknown = isUnknownVoice(speaker);
  const pieces = text.split('\n').map((piece) => withoutMarks(markTimes(piece)));
  return { line, speaker: isUnknown ? undefined : speaker, pieces, isChange: isUnknown };
}

function labelledParts(captions: readonly Caption[], path: string, context: ReadContext): Part[] {
  const lines = readSpokenLines(
    captions.flatMap(({ line, text }) =>
      text
        .split('\n')
        .map((own, index) => ({ number: line, text: own, opensCue: index === 0 || CHANGE.test(own) })),
    ),
    { areCues: true },
  );
  const parts: Part[] = [];
  let isOpen = false;
  for (const { number: line, label, speech: written, timeAbove } of lines.spoken) {
    const isChange = label === '' || CHANGE.test(written);
    const speech = written.replace(CHANGE, '');
    if (timeAbove !== undefined) isOpen = false;
    if (label === undefined && isStageDirection(speech)) lines.notices.push(line);
    else if (isOpen && label === undefined) parts.at(-1)!.pieces.push(speech);
    else isOpen = parts.push({ line, speaker: label || undefined, pieces: [speech], isChange }) > 0;
  }
  reportUnspoken(lines, [], [], path, context);
  return parts;
}

/** Unnamed cues belong to the last name, and one that continues a sentence joins its utterance. */
function continueSpeakers(parts: readonly Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (!last || part.speaker || part.isChange) joined.push(part);
    else if (/\p{Sentence_Terminal}["'”’]?$/u.test(last.pieces.at(-1)!.trimEnd().slice(-3))) {
      joined.push({ ...part, speaker: last.speaker });
    } else for (const piece of part.pieces) last.pieces.push(piece);
  }
  return joined;
}
