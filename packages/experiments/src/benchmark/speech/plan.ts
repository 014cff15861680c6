// The speech benchmark of Aggazzotti, Andrews and Smith (2024): models × transcription styles × levels.
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { reportProgress, writeAtomic } from '@parlance/core';
import { SPLITS, writeScores, writeTrials } from '@parlance/data';
import { contentKey } from '../cache.js';
import { labelOf } from '../config-parts.js';
import { type Contender, obtainContender, refuseSeenSpeakers, withModel } from '../contender.js';
import type { Findings, Job, Plan } from '../job.js';
import { type ModelRow, describeModel } from '../report/model-blocks.js';
import type { Section } from '../report/outline.js';
import { withSpeakers } from '../speakers.js';
import { type Condition, conditionsOf, testTrialsOf, tuningLevels } from './conditions.js';
import type { SpeechConfig } from './config.js';
import { lengthSection } from './length-section.js';
import { type NounOverlap, nounOverlap } from './noun-overlap.js';
import { type SpeechData, prepareSpeech } from './prepare.js';
import { Results } from './results.js';
import { scoreConditions } from './score-conditions.js';
import { fineTuningSection, outOfTheBoxSection, preTrainingSection, setUpSection } from './sections.js';
import type { Study } from './study.js';

export async function planSpeech(config: SpeechConfig, job: Job): Promise<Plan> {
  const data = await prepareSpeech(config, job);
  const corpusHash = contentKey([[...data.corpora.values()].map((corpus) => corpus.hash()), data.trials]);
  return { corpusHash, run: () => runSpeech(config, data, job) };
}

async function runSpeech(config: SpeechConfig, data: SpeechData, job: Job): Promise<Findings> {
  const results = new Results({ ...config.statistics, seed: job.seed });
  const study: Study = { config, data, results };
  const rows: ModelRow[] = [];
  const models: Findings['models'] = {};
  const notRun: Findings['notRun'] = {};
  for (const name of Object.keys(config.models)) {
    const outcome = await measureModel(name, study, job);
    if (typeof outcome === 'string') notRun[name] = outcome;
    else {
      models[name] = contentKey(outcome.map(({ contender }) => contender.key));
      rows.push(...outcome);
    }
  }

  const overlap = config.nounOverlap ? await cachedOverlap(data, job) : [];
  const sections: Section[] = [await setUpSection(study, rows, overlap)];
  const experiments = [outOfTheBoxSection, fineTuningSection, preTrainingSection, lengthSection];
  for (const [done, sectionOf] of experiments.entries()) {
    await reportProgress(job.task, { task: 'resampling', done, total: experiments.length });
    sections.push(sectionOf(study));
  }
  const outputs = {
    scores: (path: string) => writeAtomic(path, (folder) => writeScoreFiles(folder, study)),
    trials: (path: string) =>
      writeAtomic(path, async (folder) => {
        for (const split of SPLITS) await writeTrials(join(folder, `${split}.csv`), data.trials[split]);
      }),
  };
  return { sections, metrics: metricsOf(study), models, notRun, outputs };
}

/** Returns a row for each time that the model was loaded or trained, or the reason why it is left out. */
async function measureModel(
  name: string,
  { config, data, results }: Study,
  job: Job,
): Promise<ModelRow[] | string> {
  const entry = config.models[name];
  const styles = [...data.corpora.keys()].filter(
    (style) => conditionsOf(entry.experiments, style, config, data).length > 0,
  );
  const isTrainedOnce = entry.model !== undefined || entry.trainOn !== undefined;
  const rows: ModelRow[] = [];
  for (const served of isTrainedOnce ? [styles] : styles.map((style) => [style])) {
    const trainOn = entry.trainOn ?? served[0];
    const training = {
      corpus: data.corpora.get(trainOn)!,
      devTrials: data.trials.dev.length > 0 ? data.trials.dev : undefined,
    };
    const label = labelOf(config.models, name);
    job.task.onMessage?.(`${label}: ${served.map((style) => labelOf(config.styles, style)).join(', ')}`);
    const contender: Contender | string = await obtainContender(`${name}-${trainOn}`, entry, training, job);
    if (typeof contender === 'string') return contender;
    rows.push({
      label,
      contender,
      ...describeModel(entry, `the training split, ${labelOf(config.styles, trainOn)}`),
    });

    await withModel(contender, job, async (model) => {
      for (const style of served) {
        const corpus = data.corpora.get(style)!;
        if (entry.model) refuseSeenSpeakers(name, model, corpus);
        const conditions = conditionsOf(entry.experiments, style, config, data);
        const scoring = { entry, contender, model, corpus, config, data, job };
        for (const [condition, scores] of await scoreConditions(conditions, scoring)) {
          results.add(name, condition, withSpeakers(corpus, testTrialsOf(condition, data), scores));
        }
      }
    });
  }
  return rows;
}

/** On the first style. */
async function cachedOverlap({ corpora, trials }: SpeechData, { cache, task }: Job): Promise<NounOverlap[]> {
  const [corpus] = corpora.values();
  return cache.remember(['noun overlap', corpus.hash(), trials.test], () =>
    nounOverlap(corpus, trials.test, task),
  );
}

/** The conditions on whole transcripts that were measured, with their names as paths. */
function wholeConditions({
  config,
  data,
  results,
}: Study): { path: string; model: string; condition: Condition }[] {
  return Object.keys(config.models).flatMap((model) =>
    [...data.corpora.keys()]
      .flatMap((style) => [undefined, ...tuningLevels(data)].map((tunedOn) => ({ style, tunedOn })))
      .filter((condition) => results.trials(model, condition).length > 0)
      .map((condition) => {
        const path = `${model}/${condition.style}${condition.tunedOn ? `.tuned-on-${condition.tunedOn}` : ''}`;
        return { path, model, condition };
      }),
  );
}

function metricsOf(study: Study): Record<string, number> {
  const metrics: Record<string, number> = {};
  for (const { path, model, condition } of wholeConditions(study)) {
    for (const level of study.data.levels) {
      const { result } = study.results.cell(model, condition, level)!;
      for (const measure of ['auc', 'eer'] as const) metrics[`${path}/${level}/${measure}`] = result[measure];
    }
  }
  return metrics;
}

async function writeScoreFiles(folder: string, study: Study): Promise<void> {
  await mkdir(folder);
  for (const { path, model, condition } of wholeConditions(study)) {
    await writeScores(join(folder, `${path}.csv`), study.results.trials(model, condition));
  }
}
