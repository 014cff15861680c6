// Takes one line apart into time marks, a speaker's label and speech. A line alone cannot say whether it has a
// label, so this gives every reading that is possible, and find-labels.ts chooses by the whole file.
import { squeeze } from '../../text/normalise.js';
import { BARE_TIME, MARK, markTimes, withoutMarks } from './time-marks.js';

export interface Reading {
  label: string;
  speech: string;
  /** Nobody would write speech this way, so even "ana ruiz" is a name. */
  isFirm: boolean;
}

export interface SplitLine {
  /** The line without the times that cannot be speech. */
  speech: string;
  /** The line without any times or decoration before it. Empty for a time alone. */
  body: string;
  isTimed: boolean;
  readings: Partial<Record<InlineForm, Reading>>;
}

const TIME = `(?:${MARK}|${BARE_TIME})`;
const LABEL = `(?<label>[^:：\\t${MARK}]{1,80}?)`;
const BEFORE_TIME = String.raw`[\s|•·,@–—-]{1,40}`;
const AFTER = String.raw`[\s|•·–—-]{0,40}`;
const TITLE = String.raw`(?:Mr|Mrs|Ms|Dr|Senator|Chairman|Chairwoman|Chair|The)\.?`;

const FORMS = {
  /** "Ana: text", "Ana (0:42): text". A colon inside a time or an address ends no label. */
  colon: String.raw`${LABEL}(?:${BEFORE_TIME}${TIME}|${MARK})?\s{0,40}(?:(?<!\d):(?!//)|:(?![\d/])|：):?`,
  /** "Ana  0:42", with the speech after it or below it. */
  timed: String.raw`${LABEL}(?<gap>${BEFORE_TIME}|(?=${MARK})|(?<=\]))(?<time>${TIME}|(?<=  )\d\d?:\d\d(?::\d\d)?(?=\p{L}))(?:\s{1,8}${MARK})?(?!\s?[:：]|[.,]?\d)${AFTER}`,
  /** "[Ana] text", "(speaker 0) text". */
  bracket: String.raw`\\?[[(<{【（]${LABEL}(?:${BEFORE_TIME}${TIME})?\\?[\])>}】）](?!\])${AFTER}`,
  /** "Ana", a tab or padding, then text. */
  gap: String.raw`${LABEL}(?:\t| {3})\s{0,40}(?=[^\t]+$)`,
  dash: String.raw`${LABEL}(?: [–—|>→-]| --| [=-]>|>) `,
  /** "MR. LUND. Text" and "Q. Text", as in hearings. */
  dot: String.raw`(?<label>[QA]|(?:(?:MRS?|MS|DR)\. )?\p{Lu}[\p{Lu}' -]{2,40}|${TITLE}(?: \p{Lu}[\p{L}'-]{1,30}){1,2})\.\s{1,8}(?=.{0,40}\p{Ll})`,
  /** "SPEAKER_00 text". */
  numbered: String.raw`(?<label>(?:(?:speaker_)?SPEAKER|[Ss]peaker|[Ss]pk|SPK)[_ ]?\d{1,3})\s{1,8}`,
};
export type InlineForm = keyof typeof FORMS;

const PATTERNS = Object.entries(FORMS).map(
  ([form, source]) => [form as InlineForm, new RegExp(`^${source}`, 'u')] as const,
);
/** Every form but the last two holds one of these, and most lines of speech hold none. */
const HINT = /[:：\t\0\d|>–—→]|^\\?[[(<{【（]| {3}| --? |^.{0,50}\. /;
const LABEL_ROOM = 200;
const UNCLOSED = /^[[(<{][^\])>}]*$/;
const HTML = /^<(?:[/?!]|(?:p|div|li|br|t[dr]|span|h\d)\b|[^>]*=|.*<\/)/;

/** Converted to Markdown, a portrait stands before each name. */
const BULLET =
  /^(?:#{1,6}\s|>{1,3}\s?|[-*•–—]\s|-(?=[[(])|!\[[^\]]{0,200}\](?:\([^()]*\)|\[\w{1,20}\]))\s{0,8}/;
const EMPHASIS =
  /^(\*{1,3}|_{1,2}|`|''')(?=\S)(.{1,160}?)\1(?!\1)|^<(b|strong|i|em|u|span|cite)(?: [^<>]{1,200})?>(.{1,160}?)<\/\3>/;
const LEADING_TIME = new RegExp(String.raw`^${TIME}[\s|•·:–—-]{0,40}`, 'u');
const BRACKETED_TIME = new RegExp(String.raw`^([[(])${TIME}${BEFORE_TIME}`, 'u');
/** Deepgram's examples write "[Speaker:0]", whose colon ends no label. */
const NUMBER_AFTER_COLON = /^([[(]speaker): ?(?=\w{1,3}[\])])/i;
const INVISIBLE = /[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g;

export function splitLine(line: string): SplitLine {
  const marked = markTimes(line.replace(/^[\s\u200b\u200e\u200f]+/, '').trimEnd());
  let body = marked;
  let isTimed = marked.includes(MARK);
  // Decoration and times come in any order: "- **[0:42] Ana:** text".
  for (let pass = 0, before = ''; body !== before && pass < 4; pass++) {
    before = body;
    const plain = body.replace(BULLET, '').replace(EMPHASIS, '$2$4').trimStart();
    body = plain.replace(LEADING_TIME, '').replace(BRACKETED_TIME, '$1');
    isTimed ||= body !== plain;
  }
  body = body.replace(NUMBER_AFTER_COLON, '$1 ');
  const readings: SplitLine['readings'] = {};
  if (HINT.test(body.slice(0, LABEL_ROOM))) {
    for (const [form, pattern] of PATTERNS) {
      const match = pattern.exec(body);
      const { label: written = '', gap, time } = match?.groups ?? {};
      const label = plainLabel(written);
      if (!match || !label || UNCLOSED.test(label) || (form === 'bracket' && HTML.test(body))) continue;
      const speech = withoutMarks(body.slice(match[0].length)).trim();
      const isSetApart = gap !== ' ' || time === MARK || label !== written || time.includes(' ');
      readings[form] = { label, speech, isFirm: form === 'timed' && isSetApart && (!speech || gap !== ' ') };
    }
  }
  return { speech: withoutMarks(marked), body: withoutMarks(body), isTimed, readings };
}

/** A label without its brackets, emphasis and padding. */
export function plainLabel(written: string): string {
  if (!written) return written;
  return squeeze(written.replace(INVISIBLE, '').replace(/\\(?=\p{P})/gu, ''))
    .replace(/^[*_`]+|[*_`]+$/g, '')
    .replace(/^\[([^[\]]+)\]$|^[(<{【（]([^()<>{}【】（）]+)[)>}】）]$|^["“#]([^"“”#]+)["”#]$/, '$1$2$3')
    .replace(/^\s*[*_`]+|[*_`]+\s*$/g, '')
    .replace(
      /^From (.+) [Tt]o (?:Everyone|All (?:[Pp]anelists|[Pp]articipants)|.+\((?:[Dd]irect [Mm]essage|[Pp]rivately)\))$/,
      '$1',
    )
    .trim();
}
