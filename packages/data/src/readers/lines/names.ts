// What a label's own spelling says of whether it is somebody's name.
import { isBare, isLocalLabel } from '../voice-labels.js';

const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/));

const PARTICLES = wordSet('al bin da de del della den der di do dos du el la le van von y');
const MAX_NAME_WORDS = 5;

/** Words that speakers put before a colon or a dash, and the sounds that captions describe. */
const EVERYDAY =
  wordSet(`a about actually advice again ah all also an and another anyway attention bad basically be
  beware bonus bottom breaking but bye careful caution chapter conclusion correction disclaimer edit eg example exactly
  fact figure final finally first five for four fun fyi good goodbye great hello here hey hi hint hmm honestly however i
  idea imagine important is it item just last lesson like line listen look meaning mhm morning my nb new news next no
  not note notice now number of oh ok okay one option or our page part phase plan please plus point problem ps quote
  really reason remember reminder result right rule said say scene second section see seriously short simple slide so
  solution sorry source spoiler step summary sure table thank thanks that the then thing think third this three tip
  today todo tomorrow translation two uh um update wait warning watch we well what why wow yeah yep yes yesterday you
  monday tuesday wednesday thursday friday saturday sunday ii iii iv
  applause audio background beep blank breath breathing cheering cheers chuckles clapping cough coughing coughs crosstalk foreign
  gasps groans inaudible indistinct laugh laughing laughs laughter music noise overlapping pause playing sigh sighs
  silence singing unintelligible whispering`);

const FIELD = new RegExp(
  `^(?:(?:meeting|interview|recording|call|session|audio|video|file|start|end|episode|project|study|participant|case) )?(?:${`
    title date time location place venue duration length topic subject language file filename name id number no code
    project study session meeting interview recording episode source url link attendees participants speakers present
    guests hosts agenda summary keywords description notes transcript transcription transcriber reviewer translator
    author version platform tags category organi[sz]er word.count words created recorded published setting context format series
    titel datum ort dauer thema teilnehmer titre lieu durée sujet título fecha lugar duración tema
    标题 日期 时间 地点 主题 タイトル 日時 場所`
    .trim()
    .replace(
      /\s+/g,
      '|',
    )}|(?:transcribed|recorded|created|edited|checked|conducted) (?:by|on|at)|(?:date|place|time|length|name) (?:of|and|&) .+)$`,
  'i',
);
const DATE =
  /\d[./-]\d\d?[./-]\d|^\d\d?\.? (?:de )?\p{L}{3,10}\.? (?:de )?\d{4}|\d{4}年|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? (?:\d\d?(?:st|nd|rd|th)?,? )?\d{4}/iu;

/** A few capitalised words, or words of a script without case, perhaps before "(she/her)" or "| Company". */
export function looksLikeName(candidate: string): boolean {
  const name = candidate.replace(/\s(?:[(|[]|- ).*$/, '');
  const words = name.split(/\s+/);
  return (
    words.length <= MAX_NAME_WORDS &&
    /[\p{L}\p{N}]/u.test(name) &&
    !hasSentenceMarks(name) &&
    !name.includes(' =') &&
    !/\p{Script=Han}{7}|\p{Script=Hiragana}{7}/u.test(name) &&
    words.every((word, place) => !/^\p{Ll}/u.test(word) || (place > 0 && PARTICLES.has(word)))
  );
}

export function hasSentenceMarks(text: string): boolean {
  return /[!?"“”。，、！？…]|\p{Ll}{3}\.$|,$/u.test(text);
}

/** "Ana Ruiz" or "Speaker 2", which hardly need to recur. */
export function isSurelyName(label: string): boolean {
  if (isLocalLabel(label)) return !isBare(label) && !isEveryday(label);
  return looksLikeName(label) && /^\p{Lu}\S*\p{Ll}\S* (?:\S+ )?\p{Lu}/u.test(label);
}

/** "Remember", "Step 2", "the thing is", "Music". */
export function isEveryday(label: string): boolean {
  const words = label.toLowerCase().match(/\p{L}+/gu) ?? [];
  const known = words.filter((word) => EVERYDAY.has(word)).length;
  return known > 0 && (known === words.length || (2 * known >= words.length && !looksLikeName(label)));
}

/** The name of a line in a transcript's header, such as "Date". */
export function isField(label: string): boolean {
  return FIELD.test(label);
}

export function isDate(label: string): boolean {
  return DATE.test(label);
}

export function isCapitals(text: string): boolean {
  return /\p{Lu}/u.test(text) && !/\p{Ll}/u.test(text);
}
