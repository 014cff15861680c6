// The real text that the contestants work on.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError, Random, chunks, groupBy, range } from '@parlance/core';
import { type Corpus, ingest, openCorpus } from '@parlance/data';
import { fetchHubFolder } from '@parlance/models';
import { loadRecipe } from '@parlance/train';
import { type TermSettings, chooseTerms } from '../../packages/train/src/counting/choose-terms.js';
import type { Job, Passage } from './job.js';

const EPISODE_LENGTH = 16;
/** AdHominem reads 210 windows, and chooses them at random from a longer document. */
const MOST_WORDS = 3000;

/** The path of an Arrow corpus: `source` itself, or what `ingest` makes of it, or of SwDA if there is none. */
export async function corpusFile(source: string | undefined, folder: string): Promise<string> {
  if (source?.endsWith('.arrow')) return resolve(source);
  if (!source) {
    const archive = join(process.env.PARLANCE_TEST_DATA ?? '', 'swda.tar.xz');
    if (!existsSync(archive)) {
      throw new InputError(
        'Name a corpus with --corpus, or set PARLANCE_TEST_DATA to a folder that holds swda.tar.xz.',
      );
    }
    await mkdir((source = join(folder, 'swda')));
    execFileSync('tar', ['-xf', archive, '-C', source]);
  }
  const path = join(folder, 'corpus.arrow');
  await ingest([source], path, {});
  return path;
}

export async function modelFolder(source: string): Promise<string> {
  return source.startsWith('hf:') ? fetchHubFolder(source, { onWarning: console.error }) : resolve(source);
}

/** `choose` is given each speaker's rows, and picks the rows of each batch. */
async function readBatches(
  path: string,
  isUsable: (entry: Corpus['entries'][number]) => boolean,
  choose: (bySpeaker: number[][], random: Random) => number[][],
): Promise<Passage[][]> {
  const corpus = await openCorpus(path);
  try {
    const rows = range(corpus.entries.length).filter((row) => isUsable(corpus.entries[row]));
    const bySpeaker = [...groupBy(rows, (row) => corpus.entries[row].speaker).values()];
    const batches = await Promise.all(
      choose(bySpeaker, new Random(0, 'bench')).map((batch) => corpus.read(batch)),
    );
    return batches.map((batch) =>
      batch.map(({ speaker, utterances }) => ({ speaker: speaker!, utterances: [...utterances] })),
    );
  } finally {
    await corpus.close();
  }
}

function draw<Item>(items: Item[], count: number, what: string, random: Random): Item[] {
  if (items.length < count)
    throw new InputError(`This needs ${count} ${what}, and the corpus has ${items.length}.`);
  return random.shuffled(items).slice(0, count);
}

/** Two episodes of consecutive utterances for each speaker. */
export async function episodeBatches(path: string, count: number, speakers: number): Promise<Passage[][]> {
  const batches = await readBatches(
    path,
    ({ utteranceCount }) => utteranceCount >= EPISODE_LENGTH,
    (bySpeaker, random) =>
      range(count).map(() =>
        draw(bySpeaker, speakers, `speakers with a document of ${EPISODE_LENGTH} utterances`, random).flatMap(
          (rows) => [random.pick(rows), random.pick(rows)],
        ),
      ),
  );
  const random = new Random(0, 'episodes');
  return batches.map((batch) =>
    batch.map(({ speaker, utterances }) => {
      const start = random.below(utterances.length - EPISODE_LENGTH + 1);
      return { speaker, utterances: utterances.slice(start, start + EPISODE_LENGTH) };
    }),
  );
}

/** Pairs of whole documents, every other one by a single speaker. */
export function pairBatches(path: string, count: number, pairs: number): Promise<Passage[][]> {
  return readBatches(
    path,
    ({ wordCount }) => wordCount > 0 && wordCount <= MOST_WORDS,
    (bySpeaker, random) =>
      range(count).map(() =>
        range(pairs).flatMap((pair) => {
          const [one, other] = draw(
            bySpeaker,
            2,
            `speakers with a document of at most ${MOST_WORDS} words`,
            random,
          );
          return [random.pick(one), random.pick(pair % 2 ? one : other)];
        }),
      ),
  );
}

/**
 * No document comes twice. They come speaker by speaker, so that there are same-speaker pairs to score. A small corpus
 * gives batches of fewer than `most` documents, down to `least`.
 */
export function documentBatches(
  path: string,
  count: number,
  most: number,
  least = most,
): Promise<Passage[][]> {
  return readBatches(
    path,
    ({ utteranceCount }) => utteranceCount > 0,
    (bySpeaker, random) => {
      const size = Math.max(Math.min(most, Math.floor(bySpeaker.flat().length / count)), least);
      const rows = random
        .shuffled(bySpeaker)
        .flat()
        .slice(0, count * size);
      return chunks(draw(rows, count * size, 'documents with a speaker', random), size);
    },
  );
}

/** The terms that the `stylometric` recipe would count in this corpus. */
export async function styleVocabulary(path: string): Promise<Job['vocabulary']> {
  const { encoder } = await loadRecipe('stylometric');
  const corpus = await openCorpus(path);
  return chooseTerms(encoder as TermSettings, corpus, range(corpus.entries.length), {}).finally(() =>
    corpus.close(),
  );
}

/** Normal scores, two standard deviations apart. */
export function simulatedTrials(count: number): Job['trials'] {
  const random = new Random(0, 'trials');
  const same = range(count).map((index) => index % 2 === 0);
  return { same, scores: same.map((isSame) => 2 * Number(isSame) + random.normal()) };
}
