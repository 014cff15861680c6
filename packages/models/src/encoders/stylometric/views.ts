// The habits that the stylometric encoder counts where it reads the layout too. Each view turns one utterance at a time
// into terms.
import { characterGrams } from '../counting/terms.js';
import { tokensOf } from '../counting/tokens.js';

export const VIEWS = [
  'words',
  'turnWords',
  'pairs',
  'frames',
  'lengths',
  'disfluencies',
  'recurrences',
  'characters',
] as const;
export type View = (typeof VIEWS)[number];

const START = '^';
const END = '$';
const MASK = '*';
const CHARACTER_GRAM = 4;
/** Shorter utterances are mostly acknowledgements, whose number depends on who did the talking. */
const SHORTEST_TURN = 4;
const RECURRENCE_BINS = [14, 8, 5, 4, 3, 2, 1];
const LENGTH_BINS_AN_OCTAVE = 1.5;

/** `functionWords` are the words that a frame shows. It masks all others. */
type Reader = (tokens: readonly string[], functionWords: ReadonlySet<string>) => string[];

const READERS: Record<View, Reader> = {
  words: (tokens) => [...tokens],
  turnWords: (tokens) => (tokens.length < SHORTEST_TURN ? [] : [...tokens]),
  pairs: (tokens) => runsOf([START, ...tokens, END], 2),
  frames(tokens, functionWords) {
    const masked = [START, ...tokens.map((token) => (functionWords.has(token) ? token : MASK)), END];
    return [...runsOf(masked, 2), ...runsOf(masked, 3)];
  },
  lengths({ length }) {
    const bin = Math.floor(LENGTH_BINS_AN_OCTAVE * Math.log2(length));
    return [`from ${Math.ceil(2 ** (bin / LENGTH_BINS_AN_OCTAVE))}`];
  },
  disfluencies: (tokens) => tokens.map((_, index) => disfluencyAt(tokens, index)),
  recurrences: (tokens) => [
    ...recurrencesOf('word', tokens),
    ...recurrencesOf('pair', runsOf(tokens, 2)),
    ...recurrencesOf('triple', runsOf(tokens, 3)),
  ],
  characters: (tokens) => characterGrams(` ${tokens.join(' ')} `, CHARACTER_GRAM),
};

function runsOf(tokens: readonly string[], size: 2 | 3): string[] {
  const runs: string[] = [];
  for (let first = 0; first + size <= tokens.length; first++) {
    const pair = `${tokens[first]} ${tokens[first + 1]}`;
    runs.push(size === 2 ? pair : `${pair} ${tokens[first + 2]}`);
  }
  return runs;
}

function disfluencyAt(tokens: readonly string[], index: number): string {
  const [token, before, earlier, earliest] = [0, 1, 2, 3].map((back) => tokens[index - back]);
  if (token.endsWith('-')) return tokens[index + 1]?.startsWith(token.slice(0, -1)) ? 'restart' : 'cut-off';
  if (token === before) return token === earlier ? 'word thrice' : 'word twice';
  if (token === earlier) return before === earliest ? 'pair twice' : 'word again after one';
  return 'fluent';
}

/** How soon each term comes back within its utterance. */
function recurrencesOf(name: string, terms: readonly string[]): string[] {
  const lastSeen = new Map<string, number>();
  return terms.map((term, index) => {
    const distance = index - (lastSeen.get(term) ?? index);
    lastSeen.set(term, index);
    const bin = RECURRENCE_BINS.find((least) => distance >= least);
    return bin ? `${name} again after ${bin}` : `new ${name}`;
  });
}

/** The tokens of each utterance that has any. */
export function tokenise(utterances: readonly string[]): string[][] {
  return utterances.map(tokensOf).filter(({ length }) => length > 0);
}

/** Every term of one view, repeats included. */
export function termsOfView(
  view: View,
  utterances: readonly (readonly string[])[],
  functionWords: ReadonlySet<string>,
): string[] {
  const terms: string[] = [];
  for (const tokens of utterances) for (const term of READERS[view](tokens, functionWords)) terms.push(term);
  return terms;
}
