// The share of noun lemmas that the two sides of a trial have in common: the paper's rough measure of topic.
import { type TaskOptions, groupBy, mean, reportProgress } from '@parlance/core';
import type { Corpus, Level, Trial } from '@parlance/data';

/** The tagger was trained on writing, and takes these for nouns. */
const SPEECH_WORDS = new Set(
  (
    'ah aha aw eh er erm gee golly gosh gonna gotta ha hm hmm huh hum kinda lemme mhm mm nah nope oh ok okay ooh oops ' +
    'sorta uh uhm um wanna whoa wow yeah yep yes yup bye hi hello hey dunno'
  ).split(' '),
);
/** Noises such as [laughter], and words that were broken off, such as "ha-". */
const NOT_WORDS = /\[[^[\]]*\]|(?<!\S)\S{1,40}-(?![\p{L}\p{N}])/gu;

export interface NounOverlap {
  level: Level;
  /** The mean of 100·|A∩B|/|A∪B| over the level's same-speaker trials, and over the others. */
  positive: number;
  negative: number;
}

/** English only. */
export async function nounOverlap(
  corpus: Corpus,
  trials: readonly Trial[],
  task: TaskOptions = {},
): Promise<NounOverlap[]> {
  const nounsOf = await loadTagger();
  const rows = [...new Set(trials.flatMap(({ left, right }) => [corpus.rowOf(left)!, corpus.rowOf(right)!]))];
  const nouns = new Map<string, Set<string>>();
  for await (const batch of corpus.batches(rows)) {
    for (const { id, utterances } of batch) nouns.set(id, nounsOf(utterances.join('\n')));
    await reportProgress(task, { task: 'tagging nouns', done: nouns.size, total: rows.length });
  }
  const overlapOf = ({ left, right }: Trial): number => {
    const [one, other] = [nouns.get(left)!, nouns.get(right)!];
    const shared = [...one].filter((noun) => other.has(noun)).length;
    return shared === 0 ? 0 : (100 * shared) / (one.size + other.size - shared);
  };
  return [...groupBy(trials, ({ level }) => level)].map(([level, own]) => ({
    level,
    positive: mean(own.filter(({ same }) => same).map(overlapOf)),
    negative: mean(own.filter(({ same }) => !same).map(overlapOf)),
  }));
}

async function loadTagger(): Promise<(text: string) => Set<string>> {
  const [{ default: wink }, { default: english }] = await Promise.all([
    import('wink-nlp'),
    import('wink-eng-lite-web-model'),
  ]);
  const nlp = wink(english, ['pos']);
  const its = nlp.its as unknown as Record<'pos' | 'lemma', () => string>;
  return (text) => {
    const tokens = nlp.readDoc(text.replace(NOT_WORDS, ' ')).tokens();
    const tags = tokens.out(its.pos);
    const lemmas = tokens.out(its.lemma).map((lemma) => lemma.toLowerCase());
    return new Set(lemmas.filter((lemma, index) => tags[index] === 'NOUN' && !isSpeechWord(lemma)));
  };
}

function isSpeechWord(word: string): boolean {
  return word.split('-').every((part) => SPEECH_WORDS.has(part));
}
