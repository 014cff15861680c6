// Gives every transcription style the same documents, the same split and the same trials.
import { existsSync } from 'node:fs';
import { InputError, groupBy, reportProgress } from '@parlance/core';
import {
  type Corpus,
  type Document,
  LEVELS,
  type Level,
  type Split,
  type Trial,
  type TrialLists,
  assignSplits,
  drawFisherTrials,
  makeTrials,
  normalise,
  readTrialLists,
  splitsFromTrials,
  withSplits,
  writeCorpus,
} from '@parlance/data';
import type { Job } from '../job.js';
import { dataOf, keepOpen, readSource } from '../sources.js';
import type { SpeechConfig } from './config.js';

export interface SpeechData {
  /** By the name of the style. */
  corpora: Map<string, Corpus>;
  trials: TrialLists;
  /** The levels at which the test trials have both classes. */
  levels: Level[];
}

export async function prepareSpeech(config: SpeechConfig, job: Job): Promise<SpeechData> {
  const { skipUtterances } = config;
  const sources = new Map<string, Corpus>();
  for (const [name, { data = config.data, format }] of Object.entries(config.styles)) {
    sources.set(name, (await readSource(dataOf(data), { format, skipUtterances }, job)).corpus);
  }
  // As in the paper, trials are drawn from the fullest transcription, and dropped where another has no text.
  const [fullest] = [...sources.values()].sort((one, other) => other.entries.length - one.entries.length);
  const { corpus: reference, trials: drawn } = await splitAndDraw(fullest, config, job);

  const corpora = new Map<string, Corpus>();
  for (const [name, source] of sources) {
    const rewrite = { skipUtterances, normalisation: config.styles[name].normalisation };
    corpora.set(name, await styledCorpus(source, reference, rewrite, job));
  }
  const hasText = (id: string): boolean =>
    [...corpora.values()].every((corpus) => corpus.rowOf(id) !== undefined);
  const usable = (split: Split): Trial[] => {
    const kept = drawn[split].filter(({ left, right }) => hasText(left) && hasText(right));
    const dropped = drawn[split].length - kept.length;
    if (dropped > 0)
      job.task.onMessage?.(`${dropped} ${split} trials are left out: a style has no text for one side.`);
    return withBothClasses(kept);
  };
  const trials = { train: usable('train'), dev: usable('dev'), test: usable('test') };
  if (trials.test.length === 0) {
    throw new InputError(
      'No level has both same-speaker and different-speaker test trials with text in every style.',
    );
  }
  return { corpora, trials, levels: levelsOf(trials.test) };
}

export function levelsOf(trials: readonly Trial[]): Level[] {
  return LEVELS.filter((level) => trials.some((trial) => trial.level === level));
}

export function withBothClasses(trials: readonly Trial[]): Trial[] {
  return [...groupBy(trials, ({ level }) => level).values()]
    .filter((own) => own.some(({ same }) => same) && own.some(({ same }) => !same))
    .flat();
}

async function splitAndDraw(
  source: Corpus,
  config: SpeechConfig,
  { seed, task }: Job,
): Promise<{ corpus: Corpus; trials: TrialLists }> {
  const { protocol, lists, match, maxPerSpeaker } = config.trials;
  const { onWarning } = task;
  if (lists || protocol === 'fisher') {
    const trials = lists ? await readTrialLists(lists) : await drawFisherTrials(dataOf(config.data));
    return { corpus: withSplits(source, splitsFromTrials(source, trials)), trials: labelled(trials) };
  }
  const corpus =
    source.rowsIn('test').length > 0 ? source : withSplits(source, assignSplits(source, { seed, onWarning }));
  const draw = (split: Split): Trial[] =>
    makeTrials(corpus, { split, protocol, seed, match, maxPerSpeaker, onWarning });
  return { corpus, trials: { train: draw('train'), dev: draw('dev'), test: draw('test') } };
}

/** A trial without a level is a base trial. */
function labelled(lists: TrialLists): TrialLists {
  const complete = (split: Split): Trial[] =>
    lists[split].map(({ level = 'base', left, right, same }) => {
      if (same !== undefined) return { level, left, right, same };
      throw new InputError(
        `The ${split} trial of "${left}" and "${right}" does not say whether its speakers are the same.`,
      );
    });
  return { train: complete('train'), dev: complete('dev'), test: complete('test') };
}

/** The documents of `source` that keep some text, trimmed and normalised, with the splits of `reference`. */
async function styledCorpus(
  source: Corpus,
  reference: Corpus,
  rewrite: Pick<SpeechConfig, 'skipUtterances'> & Pick<SpeechConfig['styles'][string], 'normalisation'>,
  job: Job,
): Promise<Corpus> {
  const skipped = source.trimming.skipUtterances;
  const trimming = { ...source.trimming, skipUtterances: Math.max(rewrite.skipUtterances, skipped) };
  async function* documents(): AsyncGenerator<Document> {
    let done = 0;
    for await (const batch of source.batches()) {
      for (const document of batch) {
        const split = reference.entries[reference.rowOf(document.id) ?? -1]?.split;
        const utterances = normalise(
          document.utterances.slice(trimming.skipUtterances - skipped),
          rewrite.normalisation,
        );
        if (split && utterances.length > 0) yield { ...document, split, utterances };
      }
      done += batch.length;
      await reportProgress(job.task, { task: 'preparing', done, total: source.entries.length });
    }
  }
  const path = job.cache.corpusPath([source.hash(), reference.hash(), trimming, rewrite.normalisation]);
  if (!existsSync(path)) await writeCorpus(path, documents(), { trimming });
  return keepOpen(path, job, source.name);
}
