// Builds base, hard and harder trials from a corpus's labels.
import { InputError, Random, type TaskOptions, groupBy, sum } from '@parlance/core';
import type { Corpus } from '../corpus/corpus.js';
import type { DocumentEntry, Split } from '../document.js';
import { LEVELS, type Level, type Trial } from '../trial.js';
import { type MatchLabel, type Pair, PairDrawer } from './draw-pairs.js';
import { paperTrials } from './paper-protocol.js';

/** Which trials `makeTrials` draws. */
export interface TrialOptions extends Pick<TaskOptions, 'onWarning'> {
  /** By default, the whole corpus. */
  split?: Split;
  seed?: number;
  /** Both documents of every trial agree on these labels. */
  match?: MatchLabel | readonly MatchLabel[];
  /** Levels that must all be given. By default, those that the corpus can give. */
  levels?: readonly Level[];
  /** At each level a speaker has at most this many positive trials, and is in at most twice as many negative. */
  maxPerSpeaker?: number;
  /** `paper`: the speech paper's greedy selection under its caps per topic, which matches and balances nothing. */
  protocol?: 'balanced' | 'paper';
}

const DOMAINS_NAMED = 5;

export type TrialCounts = Record<Level, { positive: number; negative: number }>;

/**
 * A positive is one speaker in two conversations, and from `hard` on about two topics. A negative is two speakers:
 * in different conversations (`base`), on one topic as well (`hard`), or in the same conversation (`harder`).
 * Each domain gives the trials that it would give alone.
 */
export function makeTrials(corpus: Corpus, options: TrialOptions = {}): Trial[] {
  const { split, seed = 0, levels, onWarning } = options;
  const place = split ? `the ${split} split of ${corpus.name}` : corpus.name;
  const entries = usableEntries(corpus, options);
  if (entries.length === 0) throw new InputError(explainNoDocuments(corpus, place, options));
  if (options.protocol === 'paper') return drawAsThePaper(entries, place, options);
  const domains = byDomain(entries).map((own) => ({ own, drawer: makeDrawer(own, options) }));
  return LEVELS.filter((known) => levels?.includes(known) ?? true).flatMap((level) => {
    const drawn = domains.map(({ own, drawer }) => {
      const [positives, negatives] = [drawer.positives(level), drawer.negatives(level)];
      // Positives alone would let the domain give the label away.
      if (negatives.length === 0)
        return { own, trials: [], why: explainNoPairs(level, own, positives, options) };
      return { own, trials: inRandomOrder([...positives, ...negatives], own, level, seed) };
    });
    const lacking = drawn.filter(({ why }) => why);
    if (lacking.length === 0) return drawn.flatMap(({ trials }) => trials);
    const names = lacking.map(({ own }) => JSON.stringify(own[0].domain ?? '')).slice(0, DOMAINS_NAMED);
    const more = lacking.length > DOMAINS_NAMED ? ` and ${lacking.length - DOMAINS_NAMED} more` : '';
    const where = domains.length > 1 ? `, domain ${names.join(', ')}${more}` : '';
    const problem = `No ${level} trials from ${place}${where}: ${lacking[0].why}.`;
    // A corpus of one topic or one conversation may give only a later level, but then it is no benchmark.
    if (lacking.length === domains.length && (levels || level === 'base')) throw new InputError(problem);
    onWarning?.(problem);
    return drawn.flatMap(({ trials }) => trials);
  });
}

function byDomain(entries: readonly DocumentEntry[]): DocumentEntry[][] {
  return [...groupBy(entries, ({ domain = '' }) => domain).values()];
}

function inRandomOrder(
  pairs: Pair[],
  entries: readonly DocumentEntry[],
  level: Level,
  seed: number,
): Trial[] {
  const random = new Random(seed, 'trial order', level);
  return random.shuffled(pairs).map((pair) => {
    const first = random.below(2);
    const [left, right] = [entries[pair[first]], entries[pair[1 - first]]];
    return { level, left: left.id, right: right.id, same: left.speaker === right.speaker };
  });
}

function drawAsThePaper(entries: DocumentEntry[], place: string, options: TrialOptions): Trial[] {
  const { split = 'test', seed = 0, levels, onWarning } = options;
  if (matchLabels(options).length > 0 || options.maxPerSpeaker !== undefined) {
    throw new InputError(
      "The paper's protocol has its own caps and matches nothing. Drop --match and --max-per-speaker.",
    );
  }
  const sides = entries.filter(({ topic }) => topic !== undefined);
  if (sides.length === 0)
    throw new InputError(`The paper's protocol caps trials by topic, and no document in ${place} has one.`);
  if (sides.length < entries.length)
    onWarning?.(`${entries.length - sides.length} documents have no topic, and are in no trial.`);
  const drawn = byDomain(sides).flatMap((own) => {
    // The paper takes its speakers in a drawn order.
    const speakers = new Random(seed, 'speaker order').shuffled(
      groupBy(own, ({ speaker }) => speaker).values(),
    );
    return paperTrials(speakers.flat(), split, seed);
  });
  const byLevel = groupBy(drawn, ({ level }) => level);
  return LEVELS.filter((level) => levels?.includes(level) ?? true).flatMap((level) => {
    const trials = byLevel.get(level) ?? [];
    const lacking = [true, false].find((same) => !trials.some((trial) => trial.same === same));
    if (lacking === undefined) return trials;
    const problem = `No ${level} trials from ${place}: the paper's protocol finds no ${lacking ? 'positive' : 'negative'} pair.`;
    if (levels || level === 'base') throw new InputError(problem);
    onWarning?.(problem);
    return [];
  });
}

/** How many trials `makeTrials` gives at each level. */
export function countTrials(corpus: Corpus, options: TrialOptions = {}): TrialCounts {
  const drawers = byDomain(usableEntries(corpus, options)).map((own) => makeDrawer(own, options));
  const count = (level: Level): TrialCounts[Level] => {
    const negatives = drawers.map((drawer) => drawer.negatives(level).length);
    const positives = drawers.map((drawer, domain) =>
      negatives[domain] > 0 ? drawer.positives(level).length : 0,
    );
    return { positive: sum(positives), negative: sum(negatives) };
  };
  return { base: count('base'), hard: count('hard'), harder: count('harder') };
}

function matchLabels({ match = [] }: TrialOptions): readonly MatchLabel[] {
  return typeof match === 'string' ? [match] : match;
}

function makeDrawer(entries: DocumentEntry[], options: TrialOptions): PairDrawer {
  const { seed = 0, maxPerSpeaker } = options;
  if (maxPerSpeaker !== undefined && !(maxPerSpeaker >= 1 && Math.floor(maxPerSpeaker) === maxPerSpeaker)) {
    throw new InputError(
      `The cap on trials per speaker must be a whole number above 0, not ${maxPerSpeaker}.`,
    );
  }
  return new PairDrawer(entries, { seed, maxPerSpeaker, match: matchLabels(options) });
}

function usableEntries(corpus: Corpus, options: TrialOptions): DocumentEntry[] {
  const needed = ['speaker', ...matchLabels(options)] as const;
  const spoken = corpus.entries.filter(
    ({ split, wordCount }) => wordCount > 0 && (!options.split || split === options.split),
  );
  const usable = spoken.filter((entry) => needed.every((name) => entry[name] !== undefined));
  if (usable.length > 0 && usable.length < spoken.length) {
    options.onWarning?.(
      `${spoken.length - usable.length} documents have no ${needed.join(' or ')}, and are in no trial.`,
    );
  }
  // In order of id, so that two transcriptions of a corpus give the same trials however their rows are ordered.
  return usable.sort((one, other) => (one.id < other.id ? -1 : 1));
}

function explainNoDocuments(corpus: Corpus, place: string, options: TrialOptions): string {
  if (options.split && corpus.rowsIn(options.split).length === 0) {
    return `${corpus.name} has no ${options.split} split. Make one with "parlance split".`;
  }
  const needed = ['speaker', ...matchLabels(options)].join(' and a ');
  return `No document in ${place} has text and a ${needed}. Give the labels to ingest, with --metadata or --speaker-map.`;
}

function explainNoPairs(
  level: Level,
  entries: DocumentEntry[],
  positives: Pair[],
  options: TrialOptions,
): string {
  const labels = matchLabels(options);
  const speakers = `two speakers${labels.length > 0 ? ` of the same ${labels.join(' and ')}` : ''}`;
  const lacks = (name: 'topic' | 'conversation'): boolean =>
    entries.every((entry) => entry[name] === undefined);
  if (entries.every(({ speaker }) => speaker === entries[0].speaker)) {
    return 'there is only one speaker, and at least two are needed';
  }
  if (level === 'hard' && lacks('topic'))
    return 'no document has a topic. Give topics to ingest, with --metadata';
  if (level === 'harder' && lacks('conversation')) return 'no document names its conversation';
  if (positives.length === 0) {
    return level === 'base'
      ? 'no speaker has two different documents from different conversations. If speakers do recur, ' +
          'tell ingest who they are with --speaker-map'
      : 'no speaker has documents on two topics';
  }
  if (level === 'harder') return `no conversation has ${speakers} here`;
  return `${speakers} are needed, in different conversations${level === 'hard' ? ' on the same topic' : ''}`;
}
