// Live captions show the same words in cue after cue: they roll up, grow, or repeat to highlight one word.
import { placeOf } from '../../files/source.js';
import { countWords } from '../../text/measure.js';
import { splitLine } from '../lines/split-line.js';
import type { ReadContext, Turn } from '../reader.js';

export interface Caption {
  line: number;
  /** In seconds. */
  start: number;
  end: number;
  speaker?: string;
  /** Trimmed lines without markup, joined by line feeds. */
  text: string;
  markup: string;
}

interface Overlap {
  /** What the caption adds. */
  rest: string;
  /** The label that both captions open with. */
  label: string;
  /** Whether `rest` goes on with the last line, in place of starting one. */
  isGrowth: boolean;
  /** Too much to be somebody repeating themselves by chance. */
  isTelling: boolean;
}

/** A caption that comes longer than this after the last one is new speech. */
const GAP_SECONDS = 1.5;
const LONGEST_CAPTION = 4000;
/** How many overlaps make a habit. Text has no times to go by, and so needs more. */
const HABITS = { cues: { count: 2, share: 0.25 }, text: { count: 3, share: 0.4 } };

/** Each caption with only its new words. Speakers do repeat themselves, so repeats must be the file's habit. */
export function withoutRepeats(
  written: readonly Caption[],
  path: string,
  context: ReadContext,
  habit = HABITS.cues,
): Caption[] {
  const captions = written.map((caption, index) =>
    hasTypedHighlight(caption, written[index - 1]) || hasTypedHighlight(caption, written[index + 1])
      ? { ...caption, text: caption.text.replace(TYPED_HIGHLIGHT, '') }
      : caption,
  );
  const overlaps = captions.map((caption, index) =>
    index > 0 ? overlapOf(captions[index - 1], caption) : undefined,
  );
  const telling = overlaps.filter((overlap) => overlap?.isTelling).length;
  const isHabit =
    telling >= Math.min(habit.count, captions.length - 1) && telling >= habit.share * (captions.length - 1);
  const kept: Caption[] = [];
  let highlights = new Set<string>();
  captions.forEach((caption, index) => {
    const [overlap, before, last] = [overlaps[index], captions[index - 1], kept.at(-1)];
    const isSameText = overlap !== undefined && caption.text === before.text;
    const isMarkedUp = caption.markup.includes('<') || caption !== written[index];
    // A highlight that comes back to a word has started on the same words said again.
    const isHighlight =
      isSameText &&
      caption.markup !== before.markup &&
      !highlights.has(caption.markup) &&
      countWords(caption.text) > 1;
    const isRestart = isSameText && isMarkedUp && highlights.has(caption.markup);
    const isCopy =
      isSameText && caption.start === before.start && caption.end === before.end && caption.end > 0;
    if (!isSameText || isRestart) highlights = new Set();
    if (isMarkedUp) highlights.add(caption.markup);
    if (!overlap || !last || !(isCopy || isHighlight || (isHabit && !isRestart))) {
      kept.push({ ...caption });
      return;
    }
    context.leaveOut('repeats', 'words that the cue before had shown', placeOf({ path }, caption.line));
    const [growth] = overlap.isGrowth ? overlap.rest.split('\n', 1) : [''];
    // A cue that was complete may have ended in a full stop, which the next one takes back.
    if (growth) last.text = last.text.replace(TRAILING_MARKS, '') + growth;
    const text = overlap.rest.slice(growth.length).trim();
    if (text) kept.push({ ...caption, text: overlap.label + text });
  });
  return kept;
}

/** Captions that were saved as text keep their repeats, and lose their times. */
export function withoutRepeatedTurns(turns: Turn[], path: string, context: ReadContext): Turn[] {
  // Captions move on. A few lines over and over were written that way.
  const distinct = new Set(turns.map(({ text }) => text)).size;
  if (turns.length < 4 || distinct < Math.max(3, turns.length / 4)) return turns;
  const captions = turns.map(({ line = 0, speaker, text }) => ({
    line,
    speaker,
    text,
    markup: '',
    start: 0,
    end: 0,
  }));
  return withoutRepeats(captions, path, context, HABITS.text);
}

const TYPED_HIGHLIGHT = /[*_[\]]/g;

/** Without tags, the word that is being said is written as **word** or [word]. */
function hasTypedHighlight({ text }: Caption, neighbour: Caption | undefined): boolean {
  return (
    text.length === neighbour?.text.length &&
    text !== neighbour.text &&
    text.replace(TYPED_HIGHLIGHT, '') === neighbour.text.replace(TYPED_HIGHLIGHT, '')
  );
}

const TRAILING_MARKS = /[.,?!…。，]{1,3}$/;

function overlapOf(before: Caption, caption: Caption): Overlap | undefined {
  const isNext = before.speaker === caption.speaker && caption.start - before.end <= GAP_SECONDS;
  if (!isNext || before.text.length > LONGEST_CAPTION) return undefined;
  const label = sharedLabel(before.text, caption.text);
  const earlier = before.text.slice(label.length).replace(TRAILING_MARKS, '');
  const text = caption.text.slice(label.length);
  const [flatEarlier, flat] = [flatten(earlier), flatten(text)];
  for (let from = 0; from < earlier.length; from++) {
    if (
      flatEarlier[from] !== flat[0] ||
      !isBoundary(earlier, from) ||
      !flat.startsWith(flatEarlier.slice(from))
    )
      continue;
    const length = earlier.length - from;
    if (!isBoundary(text, length)) continue;
    const after = text.slice(length);
    const isGrowth = !/^[.,?!…。，]{0,3}(?:\n|$)/.test(after);
    const isWholeLine = from === 0 || earlier[from - 1] === '\n';
    const words = countWords(text.slice(0, length));
    if (!isWholeLine && words < 2) continue;
    const rest = isGrowth ? after : after.replace(/^[^\n]*/, '');
    const isTelling = isWholeLine
      ? words >= (rest ? 2 : 3) || (isGrowth && earlier === before.text.slice(label.length))
      : words >= 3;
    return { rest, label, isGrowth, isTelling };
  }
  return undefined;
}

/** Of the same length as the text, so that places in one are places in the other. */
function flatten(text: string): string {
  const lower = text.toLowerCase();
  return (lower.length === text.length ? lower : text).replaceAll('\n', ' ');
}

function isBoundary(text: string, place: number): boolean {
  return place === 0 || !/^[\p{Ll}\p{Lu}\p{N}'’]{2}$/u.test(text.slice(place - 1, place + 1));
}

/** "Ana: " where both open with it, since a label stays in place while the words roll past it. */
function sharedLabel(one: string, other: string): string {
  if (one.slice(0, 2) !== other.slice(0, 2)) return '';
  const [line] = other.split('\n', 1);
  const { colon, bracket } = splitLine(line).readings;
  const speech = (colon ?? bracket)?.speech;
  const label = speech && line.endsWith(speech) ? line.slice(0, -speech.length) : '';
  return one.startsWith(label) ? label : '';
}
