// Finds a file's speaker labels by their pattern: one way of writing them, used throughout, with names that recur.
import { groupBy } from '@parlance/core';
import { isBare, isLocalLabel, isUnknownVoice } from '../voice-labels.js';
import {
  hasSentenceMarks,
  isCapitals,
  isDate,
  isEveryday,
  isField,
  isSurelyName,
  looksLikeName,
} from './names.js';
import { type InlineForm, type Reading, type SplitLine, plainLabel } from './split-line.js';

/** A line with words on it, and what lies above it. */
export interface TextLine extends SplitLine {
  number: number;
  isAfterBlank: boolean;
  /** The time that stands alone above the line, or its cue's. */
  timeAbove?: string;
}

/** The last three have the label on a line of its own. Of two forms that fit equally well, the earlier wins. */
const FORMS = [
  'colon',
  'timed',
  'bracket',
  'dot',
  'gap',
  'dash',
  'numbered',
  'belowTime',
  'aboveTime',
  'alone',
] as const;
export type Form = (typeof FORMS)[number];
const CUE_FORMS: readonly Form[] = ['colon', 'bracket', 'dash', 'numbered', 'belowTime'];

const ASIDE = / ?[([](?:\p{Ll}[\p{L}\s,'’-]*|CONT(?:['’]D|INUED|\.)?|[VO]\.[OSC]\.)[)\]]$/u;

export interface Labels {
  form: Form;
  /** By the index of the line. */
  readings: Map<number, Reading>;
}

export interface LabelSearch {
  /** The lines are those of subtitles, in which a label opens a cue. */
  areCues: boolean;
  /** The file is known to have labels, so the best form is taken however little speaks for it. */
  areExpected: boolean;
}

interface Candidate extends Reading {
  index: number;
  line: TextLine;
}

/** A form's candidates, and what is known of them together. */
interface Survey extends LabelSearch {
  form: Form;
  lines: readonly TextLine[];
  candidates: Candidate[];
  uses: Map<string, Candidate[]>;
  /** How many labels the file would have if every line or cue had one. */
  places: number;
}

export function findLabels(lines: readonly TextLine[], search: LabelSearch): Labels | undefined {
  let best: { form: Form; accepted: Candidate[]; weight: number } | undefined;
  for (const form of search.areCues ? CUE_FORMS : FORMS) {
    const survey = surveyOf(form, lines, search);
    const accepted = acceptedIn(survey);
    if (accepted.length === 0) continue;
    const isSure = isPattern(accepted, survey);
    if (!isSure && !(search.areExpected && (form === 'colon' || form === 'timed'))) continue;
    const solid = accepted.filter(({ label }) => survey.uses.get(label)!.length > 1 || isSurelyName(label));
    const weight = (isSure ? 4 * lines.length : 0) + 2 * solid.length + accepted.length;
    if (!best || weight > best.weight) best = { form, accepted, weight };
  }
  return best && { form: best.form, readings: withoutAdditions(withOtherForms(best.accepted, lines)) };
}

function surveyOf(form: Form, lines: readonly TextLine[], search: LabelSearch): Survey {
  const candidates: Candidate[] = [];
  lines.forEach((line, index) => {
    const reading = readingOf(form, lines, index);
    if (reading) candidates.push({ ...reading, index, line });
  });
  const isBesideTime = search.areCues || form === 'belowTime' || form === 'aboveTime';
  const headings = form === 'alone' ? 0 : candidates.filter(({ speech }) => !speech).length;
  const places = isBesideTime
    ? lines.filter((line) => line.timeAbove !== undefined || (line.isTimed && !search.areCues)).length
    : Math.max(lines.length - headings, candidates.length);
  return { ...search, form, lines, candidates, uses: groupBy(candidates, ({ label }) => label), places };
}

function readingOf(form: Form, lines: readonly TextLine[], index: number): Reading | undefined {
  const [line, next] = [lines[index], lines.at(index + 1)];
  if (form !== 'belowTime' && form !== 'aboveTime' && form !== 'alone') return line.readings[form];
  if (!next || line.body.length > 80) return undefined;
  const hasTime = line.isTimed || line.timeAbove !== undefined;
  if (form === 'belowTime' && (!hasTime || next.timeAbove !== undefined || (line.isTimed && next.isTimed)))
    return undefined;
  if (form === 'aboveTime' && (hasTime || next.timeAbove === undefined)) return undefined;
  const label = plainLabel(line.body);
  if (!label || hasSentenceMarks(label) || /[:：\t]/.test(label)) return undefined;
  if (form === 'alone') {
    const opensParagraph = line.isAfterBlank && !next.isAfterBlank;
    const standsOut = isSurelyName(label) || (isCapitals(label) && /\p{Ll}/u.test(next.body));
    if (!(standsOut || (opensParagraph && looksLikeName(label)))) return undefined;
  }
  return { label, speech: '', isFirm: false };
}

function acceptedIn(survey: Survey): Candidate[] {
  const { candidates, uses } = survey;
  if (candidates.length === 0) return [];
  const isLabel = labelTest(survey);
  const labels = new Set([...uses.keys()].filter((label) => isLabel(label, uses.get(label)!)));
  const accepted: Candidate[] = [];
  for (const candidate of candidates) {
    const { label, index, speech, line } = candidate;
    if (!labels.has(label)) continue;
    const last = accepted.at(-1);
    // The line below a heading is its speech, even if it ends in a time or holds a colon.
    const isUnderHeading = last?.index === index - 1 && !last.speech && !line.isAfterBlank;
    const isKnown =
      uses.get(label)!.length > 1 ||
      isSurelyName(label) ||
      (candidate.isFirm && !speech && looksLikeName(label));
    if (!isUnderHeading || isKnown) accepted.push(candidate);
  }
  if (survey.form !== 'alone') return accepted;
  // A title looks like a name on a line of its own.
  const first = accepted.findIndex(({ label }) => uses.get(label)!.length > 1 || isLocalLabel(label));
  return accepted.slice(Math.max(first, 0));
}

function labelTest({
  form,
  lines,
  candidates,
  uses,
  places,
}: Survey): (label: string, own: Candidate[]) => boolean {
  const share = candidates.length / places;
  const isRegular = (label: string): boolean =>
    uses.get(label)!.length > 1 && (isLocalLabel(label) || (looksLikeName(label) && !isEveryday(label)));
  const regularLabels = new Set([...uses.keys()].filter(isRegular));
  const regulars = candidates.filter(({ label }) => regularLabels.has(label));
  const allRegulars = (test: (candidate: Candidate) => boolean): boolean =>
    regulars.length > 2 && regulars.every(test);
  const habits = {
    followsBlank: allRegulars(({ line }) => line.isAfterBlank),
    hasTime: allRegulars(({ line }) => line.isTimed),
    isCode: allRegulars(({ label }) => isCapitals(label) || isLocalLabel(label)),
    isFullName: allRegulars(({ label }) => label.includes(' ')),
    startsCapital: allRegulars(({ speech }) => !/^\p{Ll}/u.test(speech)),
  };
  // A sound, such as [DOOR], may stand anywhere in a line, and a label only at its start.
  const tags = new Set(
    form === 'bracket'
      ? lines.flatMap(({ body }) => body.match(/(?<=\S ?[[(])[^[\]()]{1,40}(?=[\])])/g) ?? [])
      : [],
  );
  const isSparse = share < 0.1 || [...regularLabels].filter((label) => !tags.has(label)).length < 2;
  const isSound = (label: string): boolean =>
    share <= 0.5 && (tags.has(label) || (isSparse && isCapitals(label) && !label.includes(' ')));
  let spoken: Set<string> | undefined;
  const isSpokenWord = (word: string): boolean =>
    (spoken ??= lowerCaseWords(lines)).has(word.toLowerCase()) && !isCapitals(word);

  return (label, own) => {
    const [{ line, speech }] = own;
    const recurs = own.length > 1;
    const isFirm = own.some((candidate) => candidate.isFirm);
    if (isUnknownVoice(label)) return true;
    if (isLocalLabel(label)) return recurs || share > 0.5 || isSurelyName(label);
    // A person may be called Page or An, but then takes turns as the others do.
    const takesTurns = form === 'colon' && share > 0.85 && own.length >= Math.max(3, places / 5);
    if (takesTurns && regulars.length > 2 && looksLikeName(label)) return true;
    if (isEveryday(label) || isField(label) || isDate(label)) return false;
    const words = label.split(' ').length;
    if (!looksLikeName(label)) {
      if (hasSentenceMarks(label) && !(recurs && share > 0.85)) return false;
      if (isFirm) return recurs || words <= 4;
      if (form === 'timed' || (form === 'bracket' && share <= 0.5)) return recurs && share > 0.5;
      return share > 0.5
        ? recurs || (words <= 2 && share > 0.7)
        : recurs && words === 1 && !isSpokenWord(label);
    }
    if (isFirm) return true;
    if (form === 'bracket' && isSound(label)) return false;
    if (words === 1 && own.length < 3 && share <= 0.5 && isSpokenWord(label)) return false;
    if (recurs) return true;
    if (form === 'timed') return isSurelyName(label) || (line.isAfterBlank && !speech);
    // Where lines are wrapped, a name that is spoken may chance to open one.
    if (isSurelyName(label)) return !(habits.followsBlank && regulars.length >= 10 && !line.isAfterBlank);
    // One word that opens one line is a name only if it stands as the other names do.
    if ((habits.followsBlank && !line.isAfterBlank) || (habits.hasTime && !line.isTimed)) return false;
    if (share > 0.85) return true;
    if (habits.isCode && !isCapitals(label)) return false;
    return !(/^\p{Ll}/u.test(speech) && (habits.isFullName || habits.startsCapital));
  };
}

/** The words written in lower case. None if the speech has no capitals, since names are then in lower case too. */
function lowerCaseWords(lines: readonly TextLine[]): Set<string> {
  const speech = lines.map(({ body, readings }) => readings.colon?.speech ?? body).join(' ');
  return new Set(/\p{Lu}/u.test(speech) ? speech.match(/(?<!\p{L})\p{Ll}+/gu) : []);
}

function isPattern(accepted: readonly Candidate[], { form, lines, places, areCues }: Survey): boolean {
  const count = accepted.length;
  const share = count / places;
  const uses = [...groupBy(accepted, ({ label }) => label)];
  const recurring = uses.filter(([, own]) => own.length > 1);
  const areSure = uses.every(([label]) => isSurelyName(label));
  const above = accepted[0].index;
  const opens = above === 0;
  const startsEarly = above <= (areCues ? Math.max(3, lines.length / 50) : Math.max(12, lines.length / 5));
  const takeTurns = recurring.length >= 2 && (startsEarly || share > 0.1);

  if (form === 'timed') {
    // Speech that ends in a time mark reads as a name and a time too, but few of its lines would pass for names.
    const timed = lines.filter(({ isTimed, readings }) => isTimed || readings.timed).length;
    const withSpeech = accepted.filter(
      ({ speech, index }, place) =>
        speech || (index + 1 < lines.length && accepted[place + 1]?.index !== index + 1),
    );
    const areHeadings = accepted.every(({ speech, index }) => !speech && !lines[index + 1]?.isTimed);
    if (!(count >= 0.4 * timed || (takeTurns && areSure)) || 2 * withSpeech.length < count) return false;
    if (takeTurns || (count >= 2 && share > 0.5 && (areSure || recurring.length > 0))) return true;
    return startsEarly && (areSure || areHeadings) && (accepted.some(({ isFirm }) => isFirm) || share > 0.3);
  }
  if (form === 'colon' || form === 'bracket' || form === 'dot' || form === 'numbered') {
    if (takeTurns) return true;
    if (form === 'dot' && uses.every(([label]) => isBare(label))) return uses.length === 2 && opens;
    if (count === 1)
      return opens && (areCues ? areSure || places === 1 : areSure && isLocalLabel(accepted[0].label));
    if (share > 0.5 && (recurring.length > 0 || areCues)) return true;
    return (startsEarly && areSure) || (opens && (areCues || share >= 0.25));
  }
  // Speech has dashes and short lines too, so these forms need more.
  const mostRecur = 2 * (count - uses.length + recurring.length) >= count;
  if (count < 2 || !(mostRecur || areSure)) return areSure && form === 'belowTime' && share === 1;
  if (form === 'alone') return uses.length >= 2 && startsEarly && (takeTurns || (areSure && share >= 0.3));
  return share >= 0.6 || (takeTurns && areSure);
}

/** A label that is established counts wherever it stands in another common form, as in files edited by hand. */
function withOtherForms(accepted: readonly Candidate[], lines: readonly TextLine[]): Map<number, Reading> {
  const readings = new Map<number, Reading>(accepted.map((candidate) => [candidate.index, candidate]));
  const labels = new Set(accepted.map(({ label }) => label));
  const others: InlineForm[] = accepted.some(({ speech }) => speech)
    ? ['colon', 'timed', 'bracket']
    : ['timed'];
  lines.forEach((line, index) => {
    if (readings.has(index)) return;
    const other = others
      .map((form) => (form === 'timed' && line.readings.timed?.speech ? undefined : line.readings[form]))
      .find(
        (reading) =>
          reading &&
          (labels.has(reading.label) || (isLocalLabel(reading.label) && isSurelyName(reading.label))),
      );
    if (other) readings.set(index, other);
  });
  // Copied from Teams, each heading comes after the name once more, and that after its initials.
  for (let index = lines.length - 2; index >= 0; index--) {
    const label = readings.get(index + 1)?.label;
    if (label === undefined || readings.has(index) || readings.get(index + 1)!.speech) continue;
    const { body } = lines[index];
    const isEcho = body === label ? lines[index + 1].timeAbove !== undefined : areInitials(body, label);
    const isOnlySpeech = readings.get(index - 1)?.speech === '';
    if (isEcho && !isOnlySpeech) readings.set(index, { label, speech: '', isFirm: true });
  }
  return readings;
}

/** "Ana (laughing)" is Ana if the file has an Ana, and so is "From Ana" if every label opens that way. */
function withoutAdditions(readings: Map<number, Reading>): Map<number, Reading> {
  const labels = new Set([...readings.values()].map(({ label }) => label));
  const areSenders = [...labels].every((label) => label.startsWith('From '));
  for (const [index, reading] of readings) {
    const name = areSenders ? reading.label.slice('From '.length) : reading.label.replace(ASIDE, '');
    if (name !== reading.label && (areSenders || labels.has(name)))
      readings.set(index, { ...reading, label: name });
  }
  return readings;
}

function areInitials(text: string, name: string): boolean {
  if (!/^\p{Lu}{1,2}$/u.test(text)) return false;
  const initials: string[] = name.toUpperCase().match(/(?<!\p{L})\p{L}/gu) ?? [];
  return (
    text.length === Math.min(initials.length, 2) && [...text].every((letter) => initials.includes(letter))
  );
}
