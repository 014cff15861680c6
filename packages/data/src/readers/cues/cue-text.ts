// The text of a cue without its markup, as the WebVTT standard reads it. SubRip's tags are a subset.
import { decodeHTML } from 'entities/decode';

export interface VoiceSpan {
  speaker?: string;
  text: string;
}

export const VOICE = /<v(?:\.[^\s<>]{0,200})?[ \t]([^<>]*)>/;
// The standard takes any "<" for a tag. Here "3 < 4" stays speech, and "<Ana> hello" stays a label.
const TAG = /<(?:\/|[a-z]|[BIU]>|FONT\b|\d{1,3}:|(?=>))[^<>]*>|\{\\[^{}]*\}/g;
/** The reading above a Japanese word says that word again. */
const READING = /<rt>[\p{scx=Hiragana}\p{scx=Katakana}]{1,80}(?=<\/)/gu;
const UNFINISHED_TAG = /<{1,8}\/?(?:[a-z]{1,8}\b)?\.?\s{0,8}$/;

export function plainCue(markup: string): string {
  const text = markup
    .replace(/<br ?\/?>|\\N/g, '\n')
    .replace(READING, '')
    .replace(TAG, '')
    .replace(UNFINISHED_TAG, '');
  return text.includes('&') ? decodeHTML(text) : text;
}

/** What comes before the first voice tag has no speaker. A tag that names nobody changes nothing. */
export function voiceSpans(markup: string): VoiceSpan[] {
  const [unvoiced, ...rest] = markup.split(VOICE);
  const spans: VoiceSpan[] = [{ text: plainCue(unvoiced) }];
  for (let index = 0; index < rest.length; index += 2) {
    spans.push({ speaker: decodeHTML(rest[index]), text: plainCue(rest[index + 1]) });
  }
  // Subtitles put a dash before each voice of a cue.
  return spans.filter(({ text }) => !/^[\s-]*$/.test(text));
}
