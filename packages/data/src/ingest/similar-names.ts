// Display names that look like one person: "Ana Ruiz", "ana ruiz (she/her)", "Ruiz, Ana", "Ana's iPhone", "Ana R".
import { groupBy } from '@parlance/core';

const DECORATION =
  /\([^()]*\)|\[[^[\]]*\]|\s[|@–—-]\s.*|['’]s (?:iphone|ipad|phone|laptop|macbook|galaxy).*|@\S+$|^(?:dr|mr|ms|mrs|prof)\b/g;

/** Groups of names, for the user to judge. A short name joins a longer one only if there is just one that fits. */
export function similarNames(names: Iterable<string>): string[][] {
  const people = [...groupBy(names, (name) => keyOf(wordsOf(name))).values()].map((spellings) => ({
    spellings,
    words: wordsOf(spellings[0]),
  }));
  const isFull = ({ words }: { words: string[] }): boolean => words.length > 1 && words.at(-1)!.length > 1;
  const fullNames = groupBy(people.filter(isFull), ({ words }) => words[0]);
  for (const short of people) {
    if (isFull(short) || /\d/.test(short.words.join(''))) continue;
    const [first, initial = ''] = short.words;
    const fitting = fullNames.get(first)?.filter(({ words }) => words.at(-1)!.startsWith(initial));
    if (fitting?.length === 1) fitting[0].spellings.push(...short.spellings.splice(0));
  }
  return people.filter(({ spellings }) => spellings.length > 1).map(({ spellings }) => spellings.sort());
}

function wordsOf(name: string): string[] {
  const plain = name
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
    .replace(DECORATION, ' ');
  return plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

function keyOf(words: string[]): string | undefined {
  // The order of words is free in a name, but not in an id.
  return (/\d/.test(words.join('')) ? words : words.toSorted()).join(' ') || undefined;
}
