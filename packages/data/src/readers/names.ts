// Telling "Name: text" from a sentence that happens to hold a colon.
import { groupBy } from '@parlance/core';

export interface NamedLine {
  name: string;
  text: string;
}

// A colon inside a time or an address does not end a name.
const NAME_AND_TEXT = /^(?:\[([^[\]]{1,80})\]\s?[:：]|([^:：]{1,80})(?::(?!\d|\/\/)|：))/u;
const PARTICLES = new Set('al bin da de del della den der di do dos du el la le van von y'.split(' '));
const MAX_NAME_WORDS = 5;

/** Splits at the first colon, whether or not what precedes it is a name. */
export function splitName(line: string): NamedLine | undefined {
  const match = NAME_AND_TEXT.exec(line);
  const name = (match?.[1] ?? match?.[2])?.trim();
  return match && name ? { name, text: line.slice(match[0].length) } : undefined;
}

/** A few capitalised words, or words of a script without case, perhaps before "(she/her)" or "| Company". */
export function looksLikeName(candidate: string): boolean {
  const name = candidate.replace(/\s(?:[(|[]|- ).*$/, '');
  const words = name.split(/\s+/);
  return (
    words.length <= MAX_NAME_WORDS &&
    !/[!?"“”。，、！？]/.test(name) &&
    !/\p{Script=Han}{7}/u.test(name) &&
    words.every((word, place) => !/^\p{Ll}/u.test(word) || (place > 0 && PARTICLES.has(word)))
  );
}

/** Anything may be a name if it opens several lines. Where most lines are named, so may a lower-case handle. */
export function acceptedNames(candidates: readonly (NamedLine | undefined)[]): Set<string> {
  const byName = groupBy(candidates, (candidate) => candidate?.name);
  const mostAreNamed = 2 * candidates.filter(Boolean).length > candidates.length;
  const isName = (name: string, count: number): boolean =>
    looksLikeName(name) ||
    (mostAreNamed ? count > 1 || name.split(' ').length <= 2 : count > 1 && !name.includes(' '));
  return new Set([...byName].filter(([name, { length }]) => isName(name, length)).map(([name]) => name));
}
