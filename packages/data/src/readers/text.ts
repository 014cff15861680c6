// Text files: a dialogue of "Name: text" lines, or one person's text with an utterance on each line.
import { InputError, groupBy } from '@parlance/core';
import { type NamedLine, acceptedNames, splitName } from './names.js';
import { type Turn, linesOf, transcriptReader } from './reader.js';

const TIME = String.raw`[[(]?\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?[\])]?`;
const LEADING_TIME = new RegExp(String.raw`^${TIME}(?: - | )`);
const TIME_AFTER_NAME = new RegExp(String.raw`^([^:]{1,80}) ${TIME}:`);

interface DialogueLine {
  line: number;
  text: string;
  named?: NamedLine;
}

export const dialogueReader = transcriptReader(['txt'], isDialogue, (text, path) => {
  const turns: Turn[] = [];
  for (const { line, named, text: whole } of dialogueLines(text)) {
    const last = turns.at(-1);
    if (named) turns.push({ speaker: named.name, text: named.text, line });
    else if (last?.speaker) last.text += ` ${whole}`;
    else turns.push({ text: whole, line });
  }
  if (!turns.some(({ speaker }) => speaker)) throw new InputError(`${path} has no line like "Name: text".`);
  return turns;
});

export const plainTextReader = transcriptReader(
  ['txt'],
  () => true,
  (text) => linesOf(text).map((line, index) => ({ text: line, line: index + 1 })),
);

function dialogueLines(whole: string): DialogueLine[] {
  const lines = linesOf(whole)
    .map((text, index) => ({ line: index + 1, text: text.trim() }))
    .filter(({ text }) => text);
  const candidates = lines.map(({ text }) =>
    splitName(text.replace(LEADING_TIME, '').replace(TIME_AFTER_NAME, '$1:')),
  );
  const names = acceptedNames(candidates);
  return lines.map((line, index) => {
    const named = candidates[index];
    return named && names.has(named.name) ? { ...line, named } : line;
  });
}

function isDialogue(head: string): boolean {
  const lines = dialogueLines(head);
  const named = lines.filter((line) => line.named).length;
  const recurring = [...groupBy(lines, (line) => line.named?.name).values()].filter(
    ({ length }) => length > 1,
  );
  if (named < 2) return false;
  // Turns may be wrapped over many lines, but then their speakers take turns.
  return (
    named === lines.length ||
    (recurring.length >= (2 * named > lines.length ? 1 : 2) && 10 * named > lines.length)
  );
}
