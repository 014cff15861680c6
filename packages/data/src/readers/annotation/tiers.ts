// Praat and ELAN keep speech on tiers, beside tiers of phones, glosses and gestures, and often give it twice:
// as utterances and as words. This finds each speaker's one tier of speech.
import { groupBy, sum } from '@parlance/core';
import { quote } from '../../files/source.js';
import { type Word, turnsOfWords } from '../join-text.js';
import { withLabelsInText } from '../lines/labels-in-text.js';
import { isEveryday, isSurelyName, looksLikeName } from '../lines/names.js';
import type { ReadContext, Turn } from '../reader.js';
import { isLocalLabel } from '../voice-labels.js';

export interface Tier {
  name: string;
  /** Whom the file says the tier is about. */
  participant?: string;
  /** The file says that it holds something else: points in time, a closed list of codes, notes on another tier. */
  isAnnotation?: boolean;
  items: Word[];
}

const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/));
const SPEECH =
  wordSet(`text txt tx transcript transcription utterance utterances utt phrase phrases sentence sentences ort
  ortho orthography orthographic speech default turn turns ipu ipus trn word words wd token tokens mot mots`);
const OTHER =
  wordSet(`phone phones phoneme phonemes phon phonetic segment segments syllable syllables syll tone tones tobi
  break breaks stress prosody pitch ipa kan mas pos gloss glosses gls ge gn ft ftr translation translations mb morph morpheme
  morphemes lemma ref segnum gesture gestures gaze action actions comment comments note notes nt noise noises event events
  misc silences code codes topic topics laugh laughs laughter overlap overlaps pause pauses emotion emotions`);
/** A tier that says who speaks when, beside one tier of everybody's speech. */
const VOICES = /^(?:speakers?|spkr?|talker|locuteur|sprecher)(?:[ _-]?id)?$/i;
const SEPARATOR = /([\s_@.:()[\]-]+)/;
/** What aligners write for silence. */
const SILENCE = /^(?:sp|sil|spn|#|_+|\+|<[^<>]*>|\{[A-Z]{2}\})$/;

export function turnsOfTiers(tiers: readonly Tier[], path: string, context: ReadContext): Turn[] {
  const filled = tiers
    .map((tier) => ({
      ...tier,
      items: tier.items.filter(({ text }) => text.trim() && !SILENCE.test(text.trim())),
    }))
    .filter(({ items }) => items.length > 0)
    .map((tier) => ({ ...tier, ...meaningOf(tier), size: sum(tier.items.map(({ text }) => text.length)) }));
  const voices = filled.find(
    ({ name, items }) =>
      VOICES.test(name) &&
      items.every(({ text }) => isLocalLabel(text) || looksLikeName(text) || /^\w+$/.test(text)) &&
      filled.length > 1,
  );
  const hasParticipants = filled.some(({ participant }) => participant);
  const speech = filled.filter(
    (tier) =>
      tier !== voices &&
      !tier.isOther &&
      (tier.participant || !hasParticipants || isSurelyName(tier.speaker)),
  );
  const chosen = [...groupBy(speech, ({ speaker }) => speaker).values()].map((own) => {
    const rank = ({ isSpeech, isWords }: (typeof own)[number]): number =>
      2 * Number(isSpeech) + Number(!isWords);
    return own.reduce((best, tier) => ((rank(tier) - rank(best) || tier.size - best.size) > 0 ? tier : best));
  });
  for (const { name } of filled.filter((tier) => tier !== voices && !chosen.includes(tier))) {
    context.leaveOut('tiers', 'not speech, or the same speech again', `${path} ${quote(name)}`);
  }
  const turns = chosen.flatMap(({ speaker, isWords, items }) => {
    const own = items.map((item): Word => ({ ...item, speaker })).sort(byStart);
    if (voices && chosen.length === 1) nameVoices(own, voices.items.toSorted(byStart));
    return isWords ? turnsOfWords(own) : own;
  });
  return withLabelsInText(turns.sort(byStart));
}

/** Gives each item to the voice that has begun by its middle, and not yet ended. Both lists are in order. */
function nameVoices(items: Word[], voices: readonly Word[]): void {
  let place = 0;
  for (const item of items) {
    const middle = ((item.start ?? 0) + (item.end ?? item.start ?? 0)) / 2;
    while (place + 1 < voices.length && (voices[place + 1].start ?? 0) <= middle) place++;
    const { start, end, text } = voices[place];
    item.speaker = (start ?? 0) <= middle && middle <= (end ?? Infinity) ? text : undefined;
  }
}

/** A tier of codes has a few short values over and over. A listener's "yeah" does too, so a name must not fit. */
function holdsCodes({ name, participant, items }: Tier): boolean {
  const values = new Set(items.map(({ text }) => text.trim()));
  return (
    !participant &&
    !looksLikeName(name) &&
    !isLocalLabel(name) &&
    3 * values.size <= items.length &&
    [...values].every((text) => text.length < 30 && !/\s/.test(text) && !isEveryday(text))
  );
}

/** Whether a tier's name says that it holds something other than the speech. */
export function isAboutSpeech(name: string): boolean {
  // The Munich aligner calls its phones MAU, and its words ORT-MAU.
  return (
    name === 'MAU' ||
    name
      .toLowerCase()
      .split(SEPARATOR)
      .some((kind) => OTHER.has(kind))
  );
}

function byStart(one: Word, other: Word): number {
  return (one.start ?? 0) - (other.start ?? 0);
}

/** A tier's name says what it holds, whose it is, or both: "words", "Ana", "Ana - words", "tx@Ana". */
function meaningOf(tier: Tier): {
  speaker: string;
  isSpeech: boolean;
  isOther: boolean;
  isWords: boolean;
} {
  const { name, participant, isAnnotation = false, items } = tier;
  const parts = name.split(SEPARATOR);
  const kinds = parts.map((part) => part.toLowerCase());
  const isSpeech = kinds.some((kind) => SPEECH.has(kind));
  const isOther = isAnnotation || isAboutSpeech(name) || (!isSpeech && holdsCodes(tier));
  const rest = parts.filter((_, index) => !SPEECH.has(kinds[index]) && parts[index] !== 'MAU').join('');
  const speaker =
    participant?.trim() || (isSpeech ? rest.replace(/^[\s_@.:()[\]-]{1,9}|[\s_@.:()[\]-]{1,9}$/g, '') : name);
  const touching = items.filter(({ start }, index) => start === items[index - 1]?.end).length;
  const areSingle = items.every(({ text }) => text.length < 30 && !/\s|\p{sc=Han}{5}/u.test(text.trim()));
  const isWords =
    areSingle &&
    (kinds.some((kind) => /^(?:words?|wd|tokens?|mots?)$/.test(kind)) || 2 * touching > items.length);
  return { speaker, isSpeech, isOther, isWords };
}
