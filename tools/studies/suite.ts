// Test figures for each way of getting a model, on several corpora. See docs/results.md.
//   npx tsx --conditions=parlance-source tools/studies/suite.ts FOLDER CASE,CASE CORPUS.arrow...
// A case is general, a built-in recipe, or one of these on part of the train split: unlabelled@200 adapts on 200 documents,
// adapt@15 on 15 speakers, and stylometric@15 trains on 15. Trials come from CORPUS.test.csv and, if it exists,
// CORPUS.dev.csv. Models are kept in FOLDER, so a second call makes only what is missing.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Random, groupBy } from '@parlance/core';
import { type Corpus, type Trial, memoryCorpus, openCorpus, readTrials } from '@parlance/data';
import { auc, cllr } from '@parlance/eval';
import { type StoredModel, loadModel, saveModel, scoreTrials } from '@parlance/models';
import { adapt, fitModel, loadRecipe } from '@parlance/train';

async function make(name: string, corpus: Corpus, devTrials: Trial[] | undefined): Promise<StoredModel> {
  const [method, size] = name.split('@');
  if (!size) return fitModel(await loadRecipe(method), { corpus, devTrials, threads: 1 });
  const random = new Random(0, 'suite');
  const train = corpus.rowsIn('train');
  const speakers = [...groupBy(train, (row) => corpus.entries[row].speaker).values()];
  const groups =
    method === 'unlabelled' ? train.map((row) => [row]) : speakers.filter(({ length }) => length > 1);
  const rows = random.shuffled(groups).slice(0, Number(size)).flat();
  const documents = (await corpus.read(rows.sort((one, other) => one - other))).map(
    ({ id, speaker, conversation, utterances }) => ({
      ...{ id, conversation, utterances },
      speaker: method === 'unlabelled' ? undefined : speaker,
    }),
  );
  const part = memoryCorpus(documents, corpus.trimming);
  if (method === 'unlabelled' || method === 'adapt') return (await adapt(part, { threads: 1 })).model;
  return fitModel(await loadRecipe(method), { corpus: part, threads: 1 });
}

const [folder, cases, ...paths] = process.argv.slice(2);
console.log('case,corpus,base,hard,harder,cllr,strangers given 9 to 1,processor seconds');
for (const name of cases.split(',')) {
  for (const path of paths) {
    const corpus = await openCorpus(path);
    const [dev, test] = ['dev', 'test'].map((split) => path.replace(/arrow$/, `${split}.csv`));
    const source = name === 'general' ? name : join(folder, `${name}-${basename(path, '.arrow')}`);
    let seconds = '';
    if (name !== 'general' && !existsSync(source)) {
      const start = process.cpuUsage();
      await saveModel(await make(name, corpus, existsSync(dev) ? await readTrials(dev) : undefined), source);
      seconds = (process.cpuUsage(start).user / 1e6).toFixed(0);
    }
    const model = await loadModel(source, { threads: 1 });
    const levels = groupBy(await scoreTrials(model, corpus, await readTrials(test)), ({ level }) => level);
    await Promise.all([model.dispose(), corpus.close()]);

    const labels = (trials: readonly Trial[]): boolean[] => trials.map(({ same }) => same === true);
    const areas = (['base', 'hard', 'harder'] as const).map((level) => {
      const trials = levels.get(level);
      return (
        trials &&
        auc(
          trials.map(({ score }) => score),
          labels(trials),
        )
      );
    });
    const base = levels.get('base')!;
    const strangers = base.filter(({ same }) => !same);
    const figures = [
      ...areas,
      cllr(
        base.map(({ llr }) => llr!),
        labels(base),
      ),
      strangers.filter(({ llr }) => llr! >= Math.log(9)).length / strangers.length,
    ];
    console.log(
      [name, basename(path, '.arrow'), ...figures.map((figure) => figure?.toFixed(4)), seconds].join(),
    );
  }
}
