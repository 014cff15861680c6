// The text normalisations of the speech benchmark (Aggazzotti, Andrews and Smith 2024), for any script, and one that
// takes the transcriber's layout away.
import { chunks } from '@parlance/core';
import { spokenWords } from './words.js';

/** The ways in which `normalise` can rewrite a text before it is encoded. */
export const NORMALISATIONS = ['none', 'luarnorm', 'normldc', 'normldc-strict', 'machine', 'spoken'] as const;
/** One of `NORMALISATIONS`. */
export type Normalisation = (typeof NORMALISATIONS)[number];

/** `spoken` gives every text lines of this many words, for the encoders that read a line at a time. */
const SPOKEN_LINE = 40;
const HTML_ENTITY = /&(?:[a-z][a-z0-9]{1,30}|#\d{1,7}|#x[0-9a-f]{1,6});/g;
const LINK = /\b(?:https?:\/\/|www\.)\S+/g;
const EMOTICON = /(?<!\S)(?:[:;=]['^-]?[()[\]dpo3/\\|*]+|<3+|\^_*\^|xd+)(?!\S)/g;
const EMOJI_JOINERS = /\p{Variation_Selector}|\u20e3|\u200d(?=\p{Extended_Pictographic})/gu;
// Marks are the vowels of Indic scripts, and Persian spells with the zero-width non-joiner.
const NOT_WORD_OR_LINKER = /[^\p{L}\p{M}\p{N}\p{Join_Control}\s'-]/gu;
const LOOSE_LINKER = /(?<![\p{L}\p{M}])['-]|['-](?!\p{L})/gu;
const NOISE = /\[[^[\]]*\]/g;

function luarnorm(text: string): string {
  return text
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(HTML_ENTITY, ' ')
    .replace(LINK, ' ')
    .replace(EMOTICON, ' ')
    .replace(EMOJI_JOINERS, '')
    .replace(NOT_WORD_OR_LINKER, ' ')
    .replace(LOOSE_LINKER, ' ');
}

function machine(text: string): string {
  return text
    .replaceAll('—', ' ')
    .replaceAll('–', '-')
    .replaceAll('’', "'")
    .toLowerCase()
    .replace(EMOJI_JOINERS, '')
    .replace(NOT_WORD_OR_LINKER, '');
}

const REWRITES: Record<Exclude<Normalisation, 'none' | 'spoken'>, (text: string) => string> = {
  luarnorm,
  machine,
  normldc: (text) => text.replace(NOISE, ' ').replace(/\(\(|\)\)/g, ' '),
  // The paper does not say whether the transcriber's uncertain words go with their parentheses.
  'normldc-strict': (text) => text.replace(NOISE, ' ').replace(/\(\([^()]*\)\)/g, ' '),
};

/** Utterances with nothing left are dropped. */
export function normalise(utterances: readonly string[], name: Normalisation): string[] {
  if (name === 'none') return [...utterances];
  if (name === 'spoken') return chunks(spokenWords(utterances), SPOKEN_LINE).map((words) => words.join(' '));
  return utterances.map((utterance) => squeeze(REWRITES[name](utterance))).filter(Boolean);
}

/** Single spaces between words, and none at the ends. */
export function squeeze(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
