// Signs that a file was misread. A wrong corpus gives confident wrong answers, so these stop an ingest.
import { groupBy } from '@parlance/core';
import { quote } from '../files/source.js';
import { isEveryday, looksLikeName } from './lines/names.js';
import type { ReadContext } from './reader.js';

const UNREAD_LABELS =
  'speaker labels, so that several voices would be taken for one. Put each turn on a line of its own, as "Name: text"';
/** A sign, the share of utterances that must show it, and what it suggests. */
const SIGNS: [RegExp, number, string][] = [
  [/\{\\rtf|\\par[d ]|\\par$/, 0.2, 'RTF. Save it as .docx or as plain text'],
  [
    /<\/[a-z][\w:]{0,20}>|<[a-z?!][\w:]{0,20} [\w:-]{1,20}=["']|<!doctype/i,
    0.3,
    'HTML or XML. Save it as plain text',
  ],
  [
    /(?:^|[{,])\s{0,40}"[\w -]{1,40}"\s?:\s?["[{\dtfn]|[{,] ?'\w{1,40}': /,
    0.2,
    'JSON of a shape that is not known. Write it as rows of conversation, speaker and text',
  ],
  [
    /\S\t{1,8}[^\t]{1,2000}\t{1,8}\S|\w[,;|]["\w][^,;|]{0,200}[,;|]["a-z]/i,
    0.6,
    'a table. Give it a header, or name its columns with --column text=NAME --column speaker=NAME',
  ],
  [
    /\d ?--?> ?\d|\d:\d\d:\d\d|^\d{1,6}\.\d{1,6}\s|\s\d{1,6}\.\d{1,6}\s{1,4}\d{1,6}\.\d{1,6}\s/,
    0.4,
    'time marks in a layout that is not known. Name the format with --format, or write each line as "Name: text"',
  ],
  [/^[^,"]{1,80},"[^"]{3,}"$/, 0.6, 'a table. Give it a header, such as speaker,text'],
  [
    /\([a-z]\w{0,40}[-_][\w-]{0,40}\d\)$/i,
    0.6,
    'NIST\'s trn, with an utterance\'s id at the end. Write it as STM, or each line as "Name: text"',
  ],
  [/&(?:#\d{2,5}|#x[\da-f]{2,4}|[a-z]{2,8});/i, 0.4, 'text whose HTML entities were never decoded'],
  [/\b(?:text|speaker(?:[ _]?id)?)=\S/i, 0.4, 'a program\'s log. Write each line as "Name: text"'],
  [/(?:\b|_)(?:speaker|spk)_\d|[[(]speaker:? ?\d|\bspeaker ?\d{1,2} ?:/i, 0.3, UNREAD_LABELS],
];
const SAMPLE = 200;
const SAMPLE_CHARACTERS = 2000;

/** What the utterances still look like, if not like speech, to end a sentence that names the file. */
export function markupIn(utterances: readonly string[]): string | undefined {
  const step = Math.ceil(utterances.length / SAMPLE);
  const sample = utterances
    .filter((_, index) => index % step === 0)
    .map((text) => text.slice(0, SAMPLE_CHARACTERS));
  for (const [sign, share, cause] of SIGNS) {
    const showing = sample.filter((text) => sign.test(text));
    // One utterance may mention a time or a tag. It must be full of them.
    const isRepeated = showing.length > 1 || (showing[0]?.split(sign).length ?? 0) > 3;
    if (isRepeated && showing.length >= share * sample.length) {
      return `what was read, such as ${quote(showing[0])}, looks like ${cause}.`;
    }
  }
  return labelsIn(sample, OPENER) ?? labelsIn(sample, CLOSER);
}

const OPENER = /^(\p{Lu}[^:：>=|\]]{0,40}?)[\d.]{0,6}(?:[:：>=|]|\])/u;
const CLOSER = /(?:[.?!] [-–—] ?| [[(])(\p{Lu}[\p{L}\d _]{0,40})[\])]?$/u;

/** Whether most utterances open or close with one of a few names, which a mark sets apart. */
function labelsIn(sample: readonly string[], place: RegExp): string | undefined {
  const uses = groupBy(sample, (text) => {
    const name = place.exec(text)?.[1].trim();
    return name && looksLikeName(name) && (name.length === 1 || !isEveryday(name)) ? name : undefined;
  });
  const recurring = [...uses.values()].filter(({ length }) => length > 1);
  if (recurring.length < 2 || 2 * recurring.flat().length <= sample.length) return undefined;
  return `what was read, such as ${quote(recurring[0][0])}, looks like ${UNREAD_LABELS}.`;
}

/** Captions and whisper.cpp can mark a change of speaker without saying to whom. */
export function marksChanges(text: string): boolean {
  return /\[SPEAKER_TURN\]|^(?:>>|&gt;&gt;)/m.test(text);
}

export function noteUnnamedVoices(path: string, context: ReadContext): void {
  context.once('unnamed voices', () =>
    context.note(
      `${path} marks changes of speaker and names nobody, so its one document holds several voices.`,
    ),
  );
}
