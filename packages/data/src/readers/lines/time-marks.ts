// Time marks in the spellings that transcribers and their tools use.

/** Stands for a time mark while a line is taken apart. No text file holds this character. */
export const MARK = '\0';

const CLOCK = String.raw`@?\d{1,3}(?:[:：](?:\d\d?[:：]\d\d?(?:[:;]\d\d)?|\d\d)|;\d\d;\d\d;\d\d)(?:[.,]\d{1,9})?(?:\s?[AaPp]\.?[Mm]\b\.?)?`;
const MONTH = String.raw`(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?`;
const DAY = String.raw`\d{1,4}[./]\d\d?[./]\d{2,4}|\d\d?/\d\d?|(?:${MONTH} \d\d?,?|\d\d? ${MONTH}) \d{4}`;
const DATED = String.raw`(?:\d{4}-\d\d-\d\d[T ]|(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?(?:${DAY}),? (?:at )?|(?<=[—–] )(?:Today|Yesterday) at )${CLOCK}(?:Z|[+-]\d\d:?\d\d| UTC| GMT)?`;
const SECONDS = String.raw`\d{1,6}\.\d{1,9}`;
const UNIT =
  'hours?|minutes?|secondes?|seconds?|Stunden?|Minuten?|Sekunden?|heures?|horas?|minutos?|segundos?';
/** "1 minute 3 seconds", as Teams and YouTube write for screen readers. */
const SPELLED = String.raw`\d\d? (?:${UNIT})(?:,? \d\d? (?:${UNIT})){0,2}`;
/** "1h02m03s", "00h02m03", "2m 10s", "12.5s", and ISO's "PT1M2.5S". */
const SHORT = String.raw`(?:\d\d?h\d\dm\d\d(?![\d.s])|\d{1,7}(?:\.\d{1,3})?(?:ms|[hms])(?: ?\d\d?(?:\.\d{1,3})?[ms]){0,2}|PT(?:\d{1,5}(?:\.\d{1,7})?[HMS]){1,3})`;
const POINT = `(?:${DATED}|${CLOCK}|${SHORT}|${SECONDS})`;
const ARROW = String.raw`(?:${POINT}|\d{1,9})\s{0,3}(?:--?>|→)\s{0,3}(?:${POINT}|\d{1,9})`;
const LONG = String.raw`\d\d?:\d\d:\d\d(?:[.,]\d{1,3})?`;
/** Only a space lies between a mark and "10:30 suits me", so two times that are so parted must be of one kind. */
const RANGE = String.raw`${POINT}(?:\s{0,3}[-–—~,/]\s{0,3}| to )${POINT}|${SECONDS}\s{1,4}${SECONDS}|${LONG}\s{1,4}${LONG}|\d{1,9}\t\d{1,9}(?=\t)|${CLOCK}\t${CLOCK}(?=\t)`;

/** A time without brackets, which may as well be speech: "10:30 suits me". */
export const BARE_TIME = String.raw`(?:\d{1,3}:(?:\d\d:)?\d\d${SPELLED}|(?:${ARROW}|${RANGE}|${DATED}|${CLOCK}|${SPELLED}(?:${CLOCK})?|${SHORT})(?![\p{L}\d]))`;

/** Times that only brackets tell from other numbers: 00.01.05, 1'05", "1 min 5 sec", 1分05秒. */
const RARE = String.raw`\d\d\.[0-5]\d\.[0-5]\d|\d{1,3}['′][0-5]\d(?:["″]|'')|\d{1,3} ?min \d\d? ?s(?:ec)?|(?:\d\d?[時时])?\d\d?分\d\d?秒`;
const INSIDE = String.raw`\s?(?:(?:t|[Tt]ime(?:stamp|code)?)[:= ] ?)?(?:${ARROW}|${RANGE}|${DATED}|${CLOCK}|${SHORT}|${RARE})\s?`;
const ENCLOSED = [
  // Markdown links a time to its place in the recording.
  String.raw`\(?\[${INSIDE}\]\([^()\s]{1,300}\)\)?`,
  String.raw`\\?[[({<【（]{1,2}${INSIDE}\\?[\])}>】）]{1,2}`,
  String.raw`\[\s?${SECONDS}\s?\]|<\|${SECONDS}\|>`,
  // f4 and MAXQDA: #00:01:05-3#.
  String.raw`#${CLOCK}(?:-\d{1,3})?#`,
  String.raw`(?<![\d:.,])(?:(?=00?:\d\d?:\d)${BARE_TIME}|(?=[\d.,]{1,12}[:.])${ARROW})`,
].join('|');
const CERTAIN = new RegExp(
  String.raw`(\*{1,2}|_{1,2}|\x60)(?:${ENCLOSED}|${CLOCK})\1|${ENCLOSED}|(?<=\[[a-z ]{3,20}) ${CLOCK}(?=\])`,
  'gu',
);
const HAS_TIME = /\d(?:[:：.'′分]\d| ?[hms]|[HMS])/;
const KNOWN = new RegExp(`^(?:${ENCLOSED}|${BARE_TIME})`, 'u');

const GAP = String.raw`[\s|•·:–—-]{0,40}`;
const AT_START = new RegExp(String.raw`^${BARE_TIME}${GAP}`, 'u');
const AT_END = new RegExp(String.raw`(?:^|[\s|•·–—-]{1,8})${BARE_TIME}$`, 'u');
const SPOKEN_TIME = /(?:^|\s)(?:at|by|until|till|to|around|about|from|before|after|for|in|is|was|um|à|las)$/i;
const LONGEST_TIME = 80;

/** Puts `MARK` in place of every time that cannot be speech. */
export function markTimes(line: string): string {
  // "[inaudible 00:01:05]" keeps its word and gains no gap.
  return HAS_TIME.test(line) ? line.replace(CERTAIN, (time) => (time[0] === ' ' ? '' : MARK)) : line;
}

/** Whether the text opens with a time in one of the spellings above. */
export function isKnownTime(text: string): boolean {
  return KNOWN.test(text);
}

const EDGE_MARKS = new RegExp(String.raw`^(?:\s{0,8}${MARK}${GAP}){1,6}|[\s|•·–—-]{0,8}${MARK}\s{0,8}$`, 'g');

export function withoutMarks(marked: string): string {
  if (!marked.includes(MARK)) return marked;
  return marked
    .replace(EDGE_MARKS, '')
    .replace(/ ?\0(?=[.,?!])/g, '')
    .replace(/(?<=\S)\0(?=\S)/g, ' ')
    .replaceAll(MARK, '')
    .trim();
}

function withoutStartTime(speech: string): string {
  return speech.replace(AT_START, '');
}

function withoutEndTime(speech: string): string {
  const tail = speech.slice(-LONGEST_TIME);
  const time = /\d/.test(tail) ? AT_END.exec(tail) : null;
  const rest = time ? speech.slice(0, -time[0].length) : speech;
  return time && SPOKEN_TIME.test(rest.slice(-8)) ? speech : rest;
}

/** Bare times are marks where they open or close most of the file's `turns`. */
export function withoutBareTimes(speeches: readonly string[], turns: number): readonly string[] {
  let kept = speeches;
  for (const strip of [withoutStartTime, withoutEndTime]) {
    const stripped = kept.map(strip);
    const count = stripped.filter((speech, index) => speech !== kept[index]).length;
    if (count >= 2 && count > turns / 2) kept = stripped;
  }
  return kept;
}
