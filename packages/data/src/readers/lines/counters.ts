// Time marks and counters in spellings that no list foresees. They are told by their pattern over the file: one
// shape, in one place on the line, with numbers that rise.
import { groupBy } from '@parlance/core';
import { isLocalLabel } from '../voice-labels.js';
import { MARK, isKnownTime } from './time-marks.js';

interface Stamp {
  /** The index of its line. */
  index: number;
  at: number;
  text: string;
}

interface Place {
  pattern: RegExp;
  /** Whether so many stamps among so many lines are more than chance. */
  isEnough(count: number, lines: number, shape: string): boolean;
}

const BRACKETED = String.raw`[[({【（/][^[\](){}【】（）\0]{0,24}?\d[^[\](){}【】（）/\0]{0,40}[\])}】）/]`;
const isCommon: Place['isEnough'] = (count, lines) => count >= 0.3 * lines || count >= 10;
const PLACES: Place[] = [
  // Before the label, or just after it.
  {
    pattern: new RegExp(String.raw`^(?<before>[^[({【（]{0,80}?)(?<stamp>${BRACKETED})`),
    isEnough: isCommon,
  },
  {
    pattern: /^(?<before>[\s\0]{0,40})(?<stamp>[^\s\0\d[({]{0,12}\d[^\s\0]{0,40})(?<![:：,])(?=\s)/,
    // People do open sentences with a year.
    isEnough: (count, lines, shape) => count >= (/^0\p{L}*$/u.test(shape) ? 0.8 : 0.3) * lines,
  },
  { pattern: new RegExp(String.raw`(?<stamp>${BRACKETED})\s{0,8}$`), isEnough: isCommon },
];
/** A line may have an id, a start and an end. */
const MOST_STAMPS = 4;
const LONGEST_END = 80;

/** The lines with `MARK` in place of each such counter. */
export function markCounters(written: readonly string[]): readonly string[] {
  const filled = written.filter((line) => line.trim()).length;
  let lines = written;
  for (const place of PLACES) {
    for (let pass = 0; pass < MOST_STAMPS; pass++) {
      const stamps = lines.flatMap((line, index) => stampIn(line, index, place) ?? []);
      const counters = risingAmong(stamps, (count, shape) => place.isEnough(count, filled, shape));
      if (counters.length === 0 || namesSpeakers(counters)) break;
      const marked = [...lines];
      for (const { index, at, text } of counters)
        marked[index] = lines[index].slice(0, at) + MARK + lines[index].slice(at + text.length);
      lines = marked;
    }
  }
  return lines;
}

/** NIST's trn ends each line with an id such as (spk1-001). Dropping those would merge the voices in silence. */
function namesSpeakers(stamps: readonly Stamp[]): boolean {
  const speakers = stamps.flatMap(({ text }) => /^\(([a-z]\w*)[-_]\d+\)$/i.exec(text)?.[1] ?? []);
  return new Set(speakers).size > 1;
}

function stampIn(line: string, index: number, place: Place): Stamp | undefined {
  const from = place === PLACES.at(-1) ? Math.max(0, line.length - LONGEST_END) : 0;
  const part = line.slice(from, from + 2 * LONGEST_END);
  const match = /\d/.test(part) ? place.pattern.exec(part) : null;
  if (!match) return undefined;
  const { before = '', stamp: text } = match.groups!;
  const inner = text.replace(/^\W+|\W+$/g, '');
  const isLabel = /\p{L}/u.test(inner) && isLocalLabel(inner);
  const at = from + match.index + before.length;
  return isLabel || isKnownTime(line.slice(at, at + LONGEST_END)) ? undefined : { index, at, text };
}

/** The items of each shape that is frequent, and whose numbers nearly always rise from one to the next. */
export function risingAmong<Item extends { text: string }>(
  items: readonly Item[],
  isEnough: (count: number, shape: string) => boolean,
): Item[] {
  // Text is compared with numbers of one width, so that 9 comes before 10.
  const orderOf = ({ text }: Item): string =>
    text.replace(/(?<![\d.])\d+/g, (whole) => whole.padStart(12, '0'));
  const shapes = groupBy(items, ({ text }) => text.replace(/\d+(?:\.\d+)*/g, '0'));
  return [...shapes].flatMap(([shape, own]) => {
    if (own.length < 3 || !isEnough(own.length, shape)) return [];
    const order = own.map(orderOf);
    const isRising = (texts: string[]): boolean =>
      texts.filter((text, place) => place > 0 && text > texts[place - 1]).length >= 0.8 * (own.length - 1);
    // An utterance's id may name its speaker first, and count only at its end.
    return isRising(order) || isRising(order.map((text) => /(\d+)\D*$/.exec(text)![1])) ? own : [];
  });
}
