// Text files: a dialogue with labels in any layout, or one person's text with an utterance on each line.
import { InputError, sum } from '@parlance/core';
import { countWords } from '../text/measure.js';
import { withoutRepeatedTurns } from './cues/repeats.js';
import { marksChanges, noteUnnamedVoices } from './doubts.js';
import { decodeEntities } from './entities.js';
import { joinText } from './join-text.js';
import { withInterjections } from './lines/interjections.js';
import { isImprint, isStageDirection } from './lines/notices.js';
import {
  type LineOptions,
  type ReadLines,
  type SpokenLine,
  readSpokenLines,
  reportUnspoken,
} from './lines/read-lines.js';
import { type Peek, type ReadContext, type TranscriptReader, type Turn, linesOf } from './reader.js';

/** More than this above the first label is no mere header. */
const HEADER_WORDS = 80;
const TITLE_LINES = 10;
const FOOTER_LINES = 4;

export const dialogueReader: TranscriptReader = {
  extensions: ['txt', 'md', 'lrc'],
  otherNames: ['meet'],
  recognises: async (_, peek) => (await labelsInHead(peek)) !== undefined,
  parse: parseDialogue,
};

export const otterReader: TranscriptReader = {
  extensions: ['txt'],
  recognises: async (_, peek) =>
    /\S {2}\d[\d:]{3,7}[ \t]*$|otter\.ai/m.test(await peek.head()) && (await labelsInHead(peek)) === 'timed',
  parse: (text, path, context) =>
    // Until it has told the speakers apart, Otter writes only the times.
    read(text).form ? parseDialogue(text, path, context) : parseMonologue(text, path, context),
};

export const plainTextReader: TranscriptReader = {
  extensions: ['txt', 'lrc'],
  otherNames: ['txt'],
  isNamedByFolder: true,
  parse: parseMonologue,
};

async function labelsInHead(peek: Peek): Promise<ReadLines['form']> {
  return read(await peek.head()).form;
}

function read(text: string, labels?: LineOptions['labels']): ReadLines {
  const lines = linesOf(text).map((line, index) => ({
    number: index + 1,
    text: decodeEntities(line),
  }));
  return readSpokenLines(lines, { labels });
}

function parseDialogue(text: string, path: string, context: ReadContext): Turn[] {
  const lines = read(text, 'expected');
  const { spoken, form } = lines;
  if (!form) throw new InputError(`${path} has no line like "Name: text" or "Name  0:42".`);
  const first = spoken.findIndex(({ label }) => label !== undefined);
  const end = footerStart(spoken);
  const turns: (Omit<Turn, 'text'> & { pieces: string[] })[] = [];
  const [above, below] = [spoken.slice(0, first), spoken.slice(end)];
  let isClosed = false;
  for (const line of spoken.slice(first, end)) {
    const { label, speech, number, timeAbove = '', follows } = line;
    isClosed = label === undefined && (isClosed || follows === 'closing');
    const last = turns.at(-1)!;
    if (label !== undefined) turns.push({ speaker: label, pieces: [speech], line: number });
    else if (isClosed) below.push(line);
    else if (isStageDirection(speech)) lines.notices.push(number);
    // Otter leaves the name out of a heading when it does not know who speaks.
    else if (form === 'timed' && /^\d[\d:]{3,7}$/.test(timeAbove) && last.pieces.some(Boolean)) {
      turns.push({ pieces: [speech], line: number });
    } else if (speech.startsWith('>> ')) turns.push({ pieces: [speech.slice(3)], line: number });
    else last.pieces.push(speech);
  }
  reportUnspoken(lines, above, below, path, context);
  const wordsIn = (own: readonly SpokenLine[]): number => sum(own.map(({ speech }) => countWords(speech)));
  const lost = wordsIn(above) + wordsIn(below);
  if (lost > HEADER_WORDS && 2 * lost > wordsIn(spoken)) {
    context.doubt(
      `${path}: most of it has no label and was left out. The first label is ${JSON.stringify(spoken[first].label)}, ` +
        `on line ${spoken[first].number}. If the file is one person's text, pass --format text.`,
    );
  }
  const labels = turns.map(({ speaker = '' }) => speaker);
  if (
    labels.length > 3 &&
    new Set(labels).size === labels.length &&
    labels.every((label) => /\d{3}/.test(label))
  ) {
    context.doubt(
      `${path}: no label is used twice, so those such as ${JSON.stringify(labels[0])} look like the ids of ` +
        'utterances. Write each line as "Name: text".',
    );
  }
  const joined = turns.map(({ pieces, ...turn }) => ({ ...turn, text: joinText(pieces) }));
  return withInterjections(withoutRepeatedTurns(joined, path, context));
}

/**
 * What follows the last turn is a footer if a rule sets it apart, or a blank line does where no other turn has one,
 * or if it reads like one where no other turn has a second line.
 */
function footerStart(spoken: readonly SpokenLine[]): number {
  const lastLabel = spoken.findLastIndex(({ label }) => label !== undefined);
  const isParagraph = (line: SpokenLine, index: number): boolean =>
    line.label === undefined &&
    line.isAfterBlank &&
    !line.isTimed &&
    line.timeAbove === undefined &&
    Boolean(spoken[index - 1]?.speech);
  const turns = spoken.slice(0, lastLabel);
  const first = turns.findIndex(({ label }) => label !== undefined);
  const hasParagraphs =
    turns.filter(({ label }) => label !== undefined).length < 3 ||
    turns.some((line, index) => index > first && isParagraph(line, index));
  const isWrapped = turns.some(
    ({ label }, index) => index > first && label === undefined && turns[index - 1]?.speech,
  );
  const start = spoken.findIndex((line, index) => {
    if (index <= lastLabel) return false;
    const isNearEnd = spoken.length - index <= FOOTER_LINES;
    if (isParagraph(line, index) && (line.follows === 'rule' || (!hasParagraphs && isNearEnd))) return true;
    const isApart = Boolean(spoken[index - 1].speech) && !/^\p{Ll}/u.test(line.speech);
    return isNearEnd && isApart && !isWrapped && isImprint(line.speech);
  });
  return start < 0 ? spoken.length : start;
}

/** A title stands above the time at which the recording starts, or is no sentence and has no time where all else has. */
function titleLength(spoken: readonly SpokenLine[]): number {
  const hasTime = ({ isTimed, timeAbove }: SpokenLine): boolean => isTimed || timeAbove !== undefined;
  const start = spoken.findIndex(hasTime);
  if (start <= 0 || start > TITLE_LINES) return 0;
  if (/^\D{0,4}00?:(?:00:)?0[0-2](?![:\d])/.test(spoken[start].timeAbove ?? '')) return start;
  const rest = spoken.slice(start);
  const isTitle =
    !/^\p{Ll}/u.test(spoken[0].speech) &&
    (start > 1 || spoken[start].isTimed) &&
    spoken.slice(0, start).every(({ speech }) => speech.length <= 120 && !/[.?!,。]$/.test(speech));
  return isTitle && rest.length > 2 && rest.filter(hasTime).length >= 0.9 * rest.length ? start : 0;
}

function parseMonologue(text: string, path: string, context: ReadContext): Turn[] {
  const lines = read(text, 'none');
  const { spoken } = lines;
  const first = titleLength(spoken);
  const closing = spoken.findLastIndex(({ follows }) => follows === 'closing');
  const end = closing > first && spoken.length - closing <= FOOTER_LINES ? closing : spoken.length;
  reportUnspoken(lines, spoken.slice(0, first), spoken.slice(end), path, context);
  if (marksChanges(text)) noteUnnamedVoices(path, context);
  const turns = spoken.slice(first, end).map(({ speech, number }) => ({ text: speech, line: number }));
  return withoutRepeatedTurns(turns, path, context);
}
