// Interview transcripts put a listener's words inside the other's turn: "(I: mhm)", or "//I: Yes.//".
import type { Turn } from '../reader.js';

const INSIDE =
  / ?(?:\(([^():]{1,40}): ([^()]{1,400})\)|\[([^[\]:]{1,40}): ([^[\]]{1,400})\]|\/\/ ?([^/:]{1,40}): ([^/]{1,400})\/\/)/g;

/** Each one that bears one of the file's labels becomes a turn, after the turn that held it. */
export function withInterjections(turns: readonly Turn[]): Turn[] {
  const labels = new Set(turns.map(({ speaker }) => speaker));
  return turns.flatMap((turn) => {
    if (!turn.text.includes(': ')) return turn;
    const others: Turn[] = [];
    const text = turn.text.replace(INSIDE, (whole, ...groups: (string | undefined)[]) => {
      const [speaker, said] = groups.slice(0, 6).filter((group) => group !== undefined);
      if (!labels.has(speaker)) return whole;
      others.push({ speaker, text: said, line: turn.line });
      return '';
    });
    return [{ ...turn, text }, ...others];
  });
}
