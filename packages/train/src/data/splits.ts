// Gives a corpus the train and dev splits that fitting needs, if it lacks them.
import { InputError, type TaskOptions, groupBy } from '@parlance/core';
import { type Corpus, SPLITS, type Split, type Trial, assignSplits, withSplits } from '@parlance/data';
import { rowsOfTrials } from '@parlance/models/internal';

/** Two speakers are the fewest that give a split a different-speaker trial. */
const SPEAKERS_A_SPLIT = 2;
const DEV_SHARE_OF_TRAIN = 0.25;

/** The splits do not depend on the run's seed, so that runs on one corpus can be compared. */
export function withFittingSplits(
  corpus: Corpus,
  devTrials: readonly Trial[] | undefined,
  options: TaskOptions,
): Corpus {
  const domains = [...groupBy(corpus.entries.keys(), (row) => corpus.entries[row].domain ?? '').values()];
  const has = (split: Split, rows: readonly number[] = domains.flat()): boolean =>
    rows.some((row) => corpus.entries[row].split === split);
  // Corpora that were joined need not all have splits.
  const unsplit = has('train')
    ? domains.filter((rows) => !SPLITS.some((split) => has(split, rows))).flat()
    : [];
  if (unsplit.length > 0)
    return withFittingSplits(withRowsSplit(corpus, unsplit, options), devTrials, options);
  if (has('train') && has('dev')) return corpus;
  if (!has('train') && (has('dev') || has('test'))) {
    throw new InputError(
      `${corpus.name} has splits, but no train split. Split it again with "parlance split".`,
    );
  }
  const splits = devTrials
    ? aroundTrials(corpus, devTrials)
    : has('train')
      ? carveDev(corpus)
      : fromScratch(corpus, options);
  const split = withSplits(corpus, splits);
  const sizes = (['train', 'dev', 'test'] as const).map((name) => `${split.rowsIn(name).length} ${name}`);
  options.onMessage?.(
    `${corpus.name} has no ${has('train') ? 'dev split' : 'splits'}. Made them: ${sizes.join(', ')} documents.`,
  );
  if (split.rowsIn('train').length === 0) {
    throw new InputError(
      `The dev trials hold every speaker of ${corpus.name}, which leaves none to train on.`,
    );
  }
  return split;
}

/** Documents without a speaker can serve in training only. */
function withRowsSplit(corpus: Corpus, rows: readonly number[], { onWarning }: TaskOptions): Corpus {
  const entries = rows.map((row) => corpus.entries[row]);
  const speakers = new Set(entries.flatMap(({ speaker }) => speaker ?? [])).size;
  const made = speakers >= 3 * SPEAKERS_A_SPLIT ? assignSplits({ ...corpus, entries }, { onWarning }) : [];
  const splits = corpus.entries.map(({ split }) => split);
  rows.forEach((row, index) => (splits[row] = made[index] ?? 'train'));
  return withSplits(corpus, splits);
}

function aroundTrials(corpus: Corpus, trials: readonly Trial[]): (Split | undefined)[] {
  const rows = new Set(rowsOfTrials(corpus, trials));
  const speakers = new Set([...rows].flatMap((row) => corpus.entries[row].speaker ?? []));
  const hasSplits = corpus.entries.some(({ split }) => split);
  return corpus.entries.map(({ speaker, split }, row) => {
    if (hasSplits && split !== 'train') return split;
    return rows.has(row) || speakers.has(speaker!) ? 'dev' : 'train';
  });
}

function carveDev(corpus: Corpus): (Split | undefined)[] {
  const entries = corpus.entries.map((entry) =>
    entry.split === 'train' ? entry : { ...entry, speaker: undefined },
  );
  const carved = assignSplits({ ...corpus, entries }, { dev: DEV_SHARE_OF_TRAIN, test: 0 });
  return corpus.entries.map(({ split }, row) => carved[row] ?? split);
}

function fromScratch(corpus: Corpus, { onWarning }: TaskOptions): (Split | undefined)[] {
  const speakers = new Set(corpus.entries.flatMap(({ speaker }) => speaker ?? [])).size;
  if (speakers >= 3 * SPEAKERS_A_SPLIT) return assignSplits(corpus, { onWarning });
  if (speakers < SPEAKERS_A_SPLIT) {
    throw new InputError(
      `${corpus.name} has ${speakers === 1 ? 'one known speaker' : 'no known speakers'}, and training needs at least two. ` +
        'Give the labels to ingest, with --metadata or --speaker-map, or do without them: "parlance adapt".',
    );
  }
  const isOpen = speakers >= 2 * SPEAKERS_A_SPLIT;
  onWarning?.(
    `${corpus.name} has only ${speakers} speakers, so there is no test split` +
      (isOpen
        ? '.'
        : ', and dev holds other documents by the training speakers. Its figures do not hold for anyone else.'),
  );
  return assignSplits(corpus, { dev: 0.4, test: 0, kind: isOpen ? 'speakers' : 'closed', onWarning });
}
