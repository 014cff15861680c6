// TalkBank's CHAT: @headers, a *CODE: line for each utterance, and %tiers about it, which are not speech.
import { InputError } from '@parlance/core';
import { placeOf, quote } from '../../files/source.js';
import { joinText } from '../join-text.js';
import { toGender } from '../labels.js';
import { type TranscriptReader, type Turn, linesOf } from '../reader.js';

export const chatReader: TranscriptReader = {
  extensions: ['cha'],
  otherNames: ['cha'],
  hasAnyExtension: true,
  recognises: async ({ name }, peek) =>
    /\.cha(?:\.gz)?$/i.test(name) || /^@Begin[ \t]*$/m.test(await peek.head()),
  parse(text, path, context) {
    const entries: { line: number; pieces: string[] }[] = [];
    linesOf(text).forEach((written, index) => {
      // A long line goes on after a tab.
      if (/^[@*%]/.test(written)) entries.push({ line: index + 1, pieces: [written] });
      else if (entries.length > 0 && /^\s|^$/.test(written)) entries.at(-1)!.pieces.push(written);
      else if (written.trim()) {
        throw new InputError(
          `${placeOf({ path }, index + 1)}: a line of CHAT starts with @, *, % or a tab, and this is ${quote(written)}.`,
        );
      }
    });
    const people = new Map<string, Pick<Turn, 'role' | 'gender'>>();
    const turns: Turn[] = [];
    for (const { line, pieces } of entries) {
      const [, kind, name = '', content = ''] = /^(.)([^:]*)(?::(.*))?$/s.exec(pieces.join(' '))!;
      if (kind === '@' && name === 'ID') {
        const [, , code, , sex, , , role] = content.split('|');
        people.set(code, { gender: toGender(sex || undefined), role: role?.toLowerCase() || undefined });
      }
      if (kind !== '*') continue;
      if (!/^\S{1,20}$/.test(name))
        throw new InputError(`${placeOf({ path }, line)}: an utterance starts like "*PAR:".`);
      const words = spokenIn(content);
      if (words) turns.push({ speaker: name, isLocal: true, ...people.get(name), text: words, line });
      else context.leaveOut('utterances', 'only noises or markup', placeOf({ path }, line));
    }
    return turns;
  },
};

/** Marks of pitch, pace and overlap. Two of them are Greek letters. */
const PROSODY = /[\p{So}\p{Sm}^ˈˌ⌈⌉⌊⌋⁎⁑⁇§‹›〔〕“”]|(?<![\p{sc=Greek}])[ἩΫ](?!\p{sc=Greek})/gu;

/** The words as they were said, fillers and repairs included, without the transcriber's codes. */
function spokenIn(content: string): string {
  const tokens = content
    // The link to the recording is written between two control characters.
    // eslint-disable-next-line no-control-regex
    .replace(/\x15[^\x15]*\x15|\[[^[\]]*\]|↫[^↫\s]*↫/g, (code) => (code[0] === '↫' ? '' : ' '))
    .split(/[\s<>]+/)
    .map(wordIn)
    .filter(Boolean);
  const first = tokens.findIndex((token) => /[\p{L}\p{N}]/u.test(token));
  return first < 0
    ? ''
    : joinText(
        tokens
          .slice(first)
          .filter((token, index, all) => token !== ',' || /[\p{L}\p{N}]/u.test(all[index - 1])),
      );
}

function wordIn(token: string): string {
  // Times, pauses, events, another speaker's word, words that were left unsaid, and what could not be made out.
  if (/^(?:[•·]?\d+_\d+[•·]?|\([\d:.]+\)|&[={}*].*|0\D*|(?:xxx|yyy|www)[.?!]?)$/.test(token)) return '';
  // A terminator, such as +... for trailing off, or a link to the utterance before.
  if (token[0] === '+') return token.includes('...') ? '...' : (/[.?!]$/.exec(token)?.[0] ?? '');
  if (token === '‡' || token === '„') return ',';
  const word = token
    .replace(/^&\+(.+)/, '$1-')
    .replace(/^&[-~]?/, '')
    .replace(/[@$][\w:$&+-]*/, '')
    .replace(/(?<=\S)\+(?=\S)/g, '-')
    .replace(PROSODY, '')
    .replace(/[():]/g, '');
  return word.replaceAll('_', ' ').trim();
}
