// Tiers and segments that name no speaker may have the labels written into their text.
import type { Turn } from '../reader.js';
import { readSpokenLines } from './read-lines.js';

export function withLabelsInText(turns: Turn[]): Turn[] {
  if (turns.some(({ speaker }) => speaker !== turns[0].speaker)) return turns;
  const { spoken, form } = readSpokenLines(
    turns.map(({ text }, number) => ({ number, text: text.replace(/\s+/g, ' '), opensCue: true })),
    { areCues: true },
  );
  const labels = spoken.filter(({ label }) => label).length;
  // Where only a few have one, they are more likely a speaker's own colons.
  if ((form !== 'colon' && form !== 'bracket') || labels < 2 || 2 * labels <= turns.length) return turns;
  const labelled = new Map(spoken.map((line) => [line.number, line]));
  return turns.map(({ line, text }, number) => {
    const own = labelled.get(number);
    return { line, speaker: own?.label || undefined, text: own?.speech ?? text };
  });
}
