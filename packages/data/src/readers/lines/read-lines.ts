// Says what each line of a transcript or of its cues is: speech and whose, or something that nobody said.
import { placeOf, quote } from '../../files/source.js';
import type { ReadContext } from '../reader.js';
import { isUnknownVoice } from '../voice-labels.js';
import { markCounters, risingAmong } from './counters.js';
import { type Form, type Labels, type TextLine, findLabels } from './find-labels.js';
import { turnsWithin } from './flowed.js';
import { isEveryday, isField, looksLikeName } from './names.js';
import { footerLength, headerLength, noticeIn, withoutToolTokens } from './notices.js';
import { withRecordsJoined } from './records.js';
import { splitLine } from './split-line.js';
import { withoutBareTimes } from './time-marks.js';

export interface RawLine {
  number: number;
  text: string;
  opensCue?: boolean;
}

export interface SpokenLine extends Omit<TextLine, 'readings' | 'body'> {
  /** Empty where the file says that it does not know who speaks. */
  label?: string;
  /** The line comes after a rule or a notice that ends the transcript. */
  follows?: 'rule' | 'closing';
}

export interface LineOptions {
  areCues?: boolean;
  /** By default there are labels if they form a pattern. */
  labels?: 'none' | 'expected';
}

export interface ReadLines {
  spoken: SpokenLine[];
  form?: Form;
  /** The numbers of the lines that nobody said. */
  header: number[];
  footer: number[];
  notices: number[];
  /** A line that opens as if with a name, and was taken as speech. */
  passedOver?: { number: number; label: string };
}

const RULE = /^\s*([-_=*─—~])(?: ?\1){2,200}\s*$/;
const LINE_NUMBER = /^\s{0,8}(\d{1,5})[.)]?(?:\s{1,8}|$)/;

export function readSpokenLines(raw: readonly RawLine[], options: LineOptions = {}): ReadLines {
  const { areCues = false } = options;
  const follows = new Map<TextLine, SpokenLine['follows']>();
  const all = textLinesOf(areCues ? raw : withoutLayout(raw, options), areCues, (line) =>
    follows.set(line, 'rule'),
  );

  const notices: number[] = [];
  let lines = all.filter((line, index) => {
    const notice = noticeIn(line, index);
    if (!notice) return true;
    notices.push(line.number);
    const next = all.at(index + 1);
    if (next) next.timeAbove ??= line.timeAbove;
    if (next && (notice === 'closing' || follows.has(line)))
      follows.set(next, notice === 'closing' ? notice : follows.get(line));
    return false;
  });
  const header = lines.slice(0, headerLength(lines)).map(({ number }) => number);
  lines = lines.slice(header.length);
  const footer = areCues ? [] : lines.splice(lines.length - footerLength(lines)).map(({ number }) => number);

  const labels =
    options.labels === 'none'
      ? undefined
      : findLabels(lines, { areCues, areExpected: options.labels === 'expected' });
  const speeches = withoutBareTimes(
    lines.map(({ speech }, index) => labels?.readings.get(index)?.speech ?? speech),
    // Where every line opens with a time, those with a label have lost theirs already.
    labels && !areCues
      ? Math.min(labels.readings.size, unlabelledAmongTimed(lines, labels) || Infinity)
      : lines.length,
  );
  const headings = labels && !areCues ? headingsAmong(lines, labels) : undefined;
  const spoken = lines.flatMap((line, index): SpokenLine | [] => {
    const { number, isAfterBlank, isTimed, timeAbove } = line;
    if (headings?.has(line)) return [];
    const written = labels?.readings.get(index)?.label;
    const label = written !== undefined && isUnknownVoice(written) ? '' : written;
    return {
      number,
      isAfterBlank,
      isTimed,
      timeAbove,
      label,
      speech: speeches[index],
      follows: follows.get(line),
    };
  });
  for (const { number } of headings ?? []) notices.push(number);
  const passedOver = labels && passedOverIn(lines, labels);
  return { spoken, form: labels?.form, header, footer, notices, passedOver };
}

/** How many lines have no label, if every line has a time. Otherwise 0. */
function unlabelledAmongTimed(lines: readonly TextLine[], { readings }: Labels): number {
  return lines.every(({ isTimed }) => isTimed) ? lines.length - readings.size : 0;
}

/** Between turns: Markdown's headings, and the line with its number that heads each page. */
function headingsAmong(lines: readonly TextLine[], { readings }: Labels): Set<TextLine> {
  const loose = lines.filter((_, index) => !readings.has(index) && readings.get(index - 1)?.speech !== '');
  const numbered = loose
    .filter(
      ({ speech, isAfterBlank }) => isAfterBlank && /^\P{Ll}.{0,100}\d$|^\d.{0,100}[^.?!]$/u.test(speech),
    )
    .map((line) => ({ line, text: line.speech }));
  return new Set([
    ...loose.filter(({ speech }) => /^#{1,6} /.test(speech)),
    ...risingAmong(numbered, () => true).map(({ line }) => line),
  ]);
}

function textLinesOf(
  raw: readonly RawLine[],
  areCues: boolean,
  onAfterRule: (line: TextLine) => void,
): TextLine[] {
  const lines: TextLine[] = [];
  let [isAfterBlank, isAfterRule] = [true, false];
  let timeAbove: string | undefined;
  for (const { number, text: written, opensCue } of raw) {
    if (opensCue) [timeAbove, isAfterBlank] = ['', true];
    const text = withoutToolTokens(written);
    const isRule = !areCues && RULE.test(text);
    const split = isRule || !text.trim() ? undefined : splitLine(text);
    if (!split) {
      isAfterBlank = true;
      isAfterRule ||= isRule;
    } else if (isTimeAlone(split, areCues)) timeAbove = text.trim();
    else if (!(timeAbove && isSpelledOut(timeAbove, split.speech))) {
      const line = { ...split, number, isAfterBlank, timeAbove };
      lines.push(line);
      if (isAfterRule) onAfterRule(line);
      [isAfterBlank, isAfterRule, timeAbove] = [false, false, undefined];
    }
  }
  return lines;
}

/** A cue may say no more than "10:30", and a line no more than "5 minutes". */
function isTimeAlone(
  { speech, body, isTimed }: Pick<TextLine, 'speech' | 'body' | 'isTimed'>,
  areCues: boolean,
): boolean {
  if (!speech) return true;
  return !areCues && isTimed && !/[\p{L}\p{N}]/u.test(body) && !/^\d+ ?\p{L}+$|[.?!]$/u.test(speech);
}

/** Copied from YouTube, "0:03" is followed by "3 seconds". */
function isSpelledOut(time: string, speech: string): boolean {
  const count = /^(\d\d?) (?:seconds?|minutes?|hours?)$/.exec(speech)?.[1];
  return count !== undefined && time.split(':').map(Number).includes(Number(count));
}

/** Without the numbers and counters of the page, and with each turn on a line of its own. */
function withoutLayout(raw: readonly RawLine[], { labels }: LineOptions): RawLine[] {
  const written = raw.map(({ text }) => text);
  const texts = markCounters(withoutLineNumbers(labels === 'none' ? written : withRecordsJoined(written)));
  const turns = labels === 'none' ? undefined : turnsWithin(texts);
  return raw.flatMap(({ number }, index) =>
    (turns?.[index] ?? [texts[index]]).map((text) => ({ number, text })),
  );
}

/** Depositions and conversation analysts number their lines, perhaps afresh on each page. */
function withoutLineNumbers(lines: readonly string[]): readonly string[] {
  const written = lines.filter((text) => text.trim());
  const numbers = written.map((text) => Number(LINE_NUMBER.exec(text)?.[1]));
  const steps = numbers.filter((number, index) => number === numbers[index - 1] + 1).length;
  if (steps < 2 || steps < 0.7 * (written.length - 1)) return lines;
  return lines.map((text) => text.replace(LINE_NUMBER, ''));
}

function passedOverIn(lines: readonly TextLine[], { form, readings }: Labels): ReadLines['passedOver'] {
  if (form !== 'colon') return undefined;
  const line = lines.find(({ readings: { colon } }, index) => {
    const label = readings.has(index) ? undefined : colon?.label;
    return (
      label !== undefined &&
      /\p{Lu}/u.test(label) &&
      looksLikeName(label) &&
      !isEveryday(label) &&
      !isField(label)
    );
  });
  return line && { number: line.number, label: line.readings.colon!.label };
}

/** Reports the lines that nobody said, with those that the reader found `above` and `below` the speech. */
export function reportUnspoken(
  { header, footer, notices, passedOver }: ReadLines,
  above: readonly SpokenLine[],
  below: readonly SpokenLine[],
  path: string,
  context: ReadContext,
): void {
  const leaveOut = (numbers: readonly number[], reason: string): void =>
    numbers.forEach((number) => context.leaveOut('lines', reason, placeOf({ path }, number)));
  leaveOut([...header, ...above.map(({ number }) => number)], 'a header, above the first speech');
  leaveOut(notices, "a tool's notice, or a note in brackets");
  leaveOut([...below.map(({ number }) => number), ...footer], 'a footer, below the last speech');
  if (passedOver) {
    context.once('a name passed over', () =>
      context.note(
        `${placeOf({ path }, passedOver.number)}: ${quote(`${passedOver.label}:`)} was read as speech, because it is ` +
          "not written like the file's labels. Other lines may have been too.",
      ),
    );
  }
}
