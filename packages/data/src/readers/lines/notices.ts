// Lines that nobody said: a transcript's header, and what its tool adds.
import { stripVTControlCharacters } from 'node:util';
import { groupBy } from '@parlance/core';
import { isNumbered } from '../voice-labels.js';
import type { TextLine } from './find-labels.js';
import { hasSentenceMarks, isEveryday, isField, isSurelyName, looksLikeName } from './names.js';
import type { Reading } from './split-line.js';

const CLOSING = new RegExp(
  `^(?:${[
    String.raw`(?:transcription|meeting|recording|call) ended(?: after| at)?(?: [\d:]{4,9})?(?: {1,2}👋)?`,
    'end of (?:the )?(?:transcript(?:ion)?|recording|interview|audio|file|tape)',
    '(?:transcribed|transcript(?:ion)? (?:generated|created|produced|provided)) (?:by|with|using):? .{1,80}',
    'this (?:editable )?transcript (?:was|is|has been) (?:\\S+ ){0,2}(?:generated|created|produced|exported)\\b.*',
  ].join('|')})[.!]?$`,
  'i',
);
const PASSING = new RegExp(
  `^(?:${[
    'AI-generated content may be incorrect',
    '(?:recording|transcription) (?:started|stopped|in progress|paused|resumed)',
    '(?:subtitles|subtitled|captions|captioned|captioning|synced|sync and corrections) (?:provided )?by:? .{1,80}',
    String.raw`page \d{1,4}(?: of \d{1,4}|$)`,
    // Fathom's bookmarks.
    String.raw`[A-Z ]{4,20}: .{1,200} - WATCH: https://\S+`,
    // whisper.cpp's log, which is saved with the transcript when both streams go to one file.
    '(?:(?:whisper|ggml)_\\w+|output_(?:txt|vtt|srt|csv|json|lrc)|system_info):.*|main: processing .+',
  ].join('|')})[.!]?$`,
  'i',
);
const EVENT =
  /^([^:\]]{1,80}) (?:(started|stopped) (?:the )?(?:transcription|transcribing|recording)|(?:has )?(?:joined|left) the (?:meeting|call))$/;
/** Teams says the same in the user's language, in which the word for a transcription is much alike. */
const FOREIGN_EVENT =
  /^(?:\p{Lu}\S{1,30} ){2,4}(?:\p{Ll}{1,12} ){0,3}[Tt]rans[ck]ri(?:p|z|ç)\p{L}{2,6}(?: \p{Ll}{2,12})?$/u;
/** What a tool says of itself, and a publisher of its rights. */
const IMPRINT = /trans[ck]ri[bpzç]|транскри|文字起こし|转[写录]|©|\bcopyright\b|all rights reserved/i;
const COLUMNS =
  /^(?:(?:start|begin|end|stop|time|timestamp|speaker|name)\s+){2,6}(?:text|transcript|speech|content)$/i;
/** The header of a lyrics file. */
const LYRICS_TAG = /^\[(?:ti|ar|al|au|by|la|re|ve|length|offset|tool):[^\]]*\]$/;
const TITLE = / [-–] (?:Transcript|Meeting Recording)$/;
/** whisper.cpp's own tokens, and a service's signature before the first words. */
const TOOL_TOKEN =
  /\[(?:BLANK_AUDIO|SPEAKER_TURN|_BEG_|_TT_\d{1,5})\]|<\|[a-z]{2,20}\|>|^\(Transcribed by [^()]{1,120}\)(?=\s*\S)/g;
const LONGEST_NOTICE = 300;
const HEADER_LINES = 40;

export function withoutToolTokens(text: string): string {
  // whisper.cpp can colour each word by its confidence.
  return (text.includes('\x1b') ? stripVTControlCharacters(text) : text).replace(TOOL_TOKEN, '');
}

/** After a `closing` notice, nothing is speech until the next label. */
export function noticeIn(
  { body, speech, isAfterBlank }: TextLine,
  index: number,
): 'closing' | 'passing' | undefined {
  if (body.length > LONGEST_NOTICE) return undefined;
  const text = body.replace(/^[[(*_=\s-]+/, '').replace(/[\])*_=\s-]+$/, '');
  const isDecorated = text !== speech;
  if (CLOSING.test(text) || (isDecorated && /^(?:the )?ends?$/i.test(text))) return 'closing';
  if (isAfterBlank && (FOREIGN_EVENT.test(text) || /^- ?\d{1,4} ?-$/.test(speech))) return 'passing';
  const [, who, verb] = EVENT.exec(text) ?? [];
  if (who && looksLikeName(who) && !isEveryday(who) && !/^(?:he|she|they|someone|somebody)$/i.test(who)) {
    return verb === 'stopped' ? 'closing' : 'passing';
  }
  return PASSING.test(text) ||
    LYRICS_TAG.test(speech) ||
    (index < 5 && (TITLE.test(text) || COLUMNS.test(text)))
    ? 'passing'
    : undefined;
}

/** How many lines at the top are a header of fields such as "Date: 5 March", with any title above them. */
export function headerLength(lines: readonly TextLine[]): number {
  const uses = groupBy(lines, ({ readings }) => readings.colon?.label);
  const hasDialogue = [...uses.values()].some(({ length }) => length > 1);
  let [length, known, fieldsInBlock, titles] = [0, 0, 0, 0];
  for (const [index, { readings, isAfterBlank, isTimed, speech }] of lines.slice(0, HEADER_LINES).entries()) {
    // Fields of any name are a header if they stand together, apart from a dialogue in which they never recur.
    if (isAfterBlank && fieldsInBlock >= 2 && hasDialogue) length = index;
    if (isAfterBlank) fieldsInBlock = 0;
    if (!readings.colon) {
      if (!(known > 0 && /^[-*•] /.test(speech)) && ++titles > 3) break;
      continue;
    }
    const { label, speech: value } = readings.colon;
    const isOnce = uses.get(label)!.length === 1;
    // "Interviewer: Ana Ruiz" introduces a label that the dialogue goes on to use.
    const isName =
      looksLikeName(value) && !isEveryday(value) && !value.endsWith('.') && (isOnce || value.includes(' '));
    if (isField(label) && (isOnce || !/^subject$/i.test(label)))
      [length, known, titles] = [index + 1, known + 1, 0];
    else if (isTimed || !(isName || (isOnce && value.split(' ').length <= 8 && !hasSentenceMarks(value))))
      break;
    else if (isName && known > 0 && length === index) length++;
    else if (hasDialogue && isOnce && isUnlistedField(readings.colon)) length = index + 1;
    fieldsInBlock++;
  }
  // One field in prose, such as "Summary: ...", may be part of it.
  return known >= 2 || hasDialogue || uses.size > known + 1 ? length : 0;
}

/** "Venue: Zoom" or "Job: 4471", where a turn would have a sentence. */
function isUnlistedField({ label, speech: value }: Reading): boolean {
  const isValue = /^[\p{Lu}\d]/u.test(value) && looksLikeName(value) && !isEveryday(value);
  return isValue && !value.endsWith('.') && !isSurelyName(label) && !isNumbered(label);
}

/** How many lines at the end are fields, such as "Duration: 12 minutes", set apart from the speech. */
export function footerLength(lines: readonly TextLine[]): number {
  const start = lines.findLastIndex(({ isAfterBlank }) => isAfterBlank);
  const labels = lines.slice(start).map(({ readings }) => readings.colon?.label);
  const areFields =
    start > 0 &&
    labels.length <= HEADER_LINES &&
    labels.every(Boolean) &&
    2 * labels.filter((label) => isField(label!)).length > labels.length &&
    !lines.slice(0, start).some(({ readings }) => labels.includes(readings.colon?.label));
  return areFields ? labels.length : 0;
}

export function isImprint(speech: string): boolean {
  return speech.length <= LONGEST_NOTICE && IMPRINT.test(speech);
}

/** A line such as "[Tape changed]" or "(Laughter.)". */
export function isStageDirection(speech: string): boolean {
  return (
    /^(?:\[[^[\]]{1,80}\]\.?|[♪♫\s]+)$/.test(speech) ||
    (/^\([^()]{1,40}\)$/.test(speech) && (isEveryday(speech) || /^\([A-Z ]{5,}\.?\)$/.test(speech)))
  );
}
