// How a model's ratios hold up in other layouts, at short lengths and on other corpora. See docs/results.md.
//   npx tsx --conditions=parlance-source tools/studies/robustness.ts MODEL CORPUS.arrow TRIALS.csv [CORPUS TRIALS]...
// The first corpus is the model's home, and is also cropped and rewritten in several ways. Only base trials count.
import { basename } from 'node:path';
import { LAYOUTS, cropWords, openCorpus, readTrials, relayout } from '@parlance/data';
import { auc, cllr } from '@parlance/eval';
import { type TextCondition, loadModel, rowsOfTrials } from '@parlance/models';

type Sides = Map<string, { prepared: unknown; condition: TextCondition }>;

const CROPS = [12, 60, 150];
const PASSAGES = [40, 150, 300];
const LOOPS = [6, 12, 30];
const CONVENTIONS: Record<string, (line: string) => string> = {
  'no fillers': (line) => line.replace(/\b(uh-huh|um-hum|uh|um|er|erm|hm|huh|mm|mhm)\b/gi, ''),
  'no contractions': (line) =>
    line
      .replace(/n['’]t\b/g, ' not')
      .replace(
        /['’](m|re|ve|s)\b/g,
        (_, end: string) => ` ${{ m: 'am', re: 'are', ve: 'have' }[end] ?? 'is'}`,
      ),
  'each line twice': (line) => `${line} ${line}`,
};

const [source, ...paths] = process.argv.slice(2);
const model = await loadModel(source);
console.log('texts,auc,cllr,strangers given 9 to 1');
for (let at = 0; at < paths.length; at += 2) {
  const corpus = await openCorpus(paths[at]);
  const trials = (await readTrials(paths[at + 1])).filter(({ level = 'base' }) => level === 'base');
  const documents = await corpus.read(rowsOfTrials(corpus, trials));
  const [quoted] = await corpus.read(
    corpus
      .rowsIn('train')
      .filter((row) => corpus.entries[row].wordCount > Math.max(...PASSAGES))
      .slice(0, 1),
  );
  await corpus.close();

  const sidesOf = async (rewrite: (utterances: string[]) => string[]): Promise<Sides> => {
    const texts = documents.map(({ utterances }) => rewrite(utterances));
    const vectors = await model.embed(texts, { trimmed: true });
    return new Map(
      documents.map(({ id }, index) => [
        id,
        {
          prepared: model.scorer.prepare(vectors[index]),
          condition: model.conditionOf(texts[index], { trimmed: true }),
        },
      ]),
    );
  };
  const report = (name: string, lefts: Sides, rights: Sides = lefts): void => {
    const answers = trials.map((trial) => {
      const [left, right] = [lefts.get(trial.left)!, rights.get(trial.right)!];
      const score = model.scorer.compare(left.prepared, right.prepared);
      return model.calibrated(score, undefined, [left.condition, right.condition]);
    });
    const same = trials.map((trial) => trial.same === true);
    const llrs = answers.map(({ llr }) => llr!);
    const strangers = llrs.filter((_, index) => !same[index]);
    const figures = [
      auc(
        answers.map(({ score }) => score),
        same,
      ),
      cllr(llrs, same),
      strangers.filter((llr) => llr >= Math.log(9)).length / strangers.length,
    ];
    console.log([name, ...figures.map((figure) => figure.toFixed(4))].join());
  };

  const unchanged = await sidesOf((utterances) => utterances);
  report(basename(paths[at], '.arrow'), unchanged);
  if (at > 0) continue;
  for (const layout of LAYOUTS) {
    const recut = await sidesOf((utterances) => relayout(utterances, layout));
    report(`${layout} on both sides`, recut);
    report(`${layout} on one side`, recut, unchanged);
  }
  for (const words of CROPS)
    report(`${words} words`, await sidesOf((utterances) => cropWords(utterances, words)));
  for (const [name, rewrite] of Object.entries(CONVENTIONS))
    report(`${name} on both sides`, await sidesOf((utterances) => utterances.map(rewrite)));
  const withEnding = (ending: string[]): Promise<Sides> =>
    sidesOf((utterances) => [...utterances, ...ending]);
  for (const words of quoted ? PASSAGES : [])
    report(`a passage of ${words} on both sides`, await withEnding(cropWords(quoted.utterances, words)));
  for (const times of LOOPS)
    report(
      `a loop of ${times} on both sides`,
      await withEnding(Array<string>(times).fill('Thank you for watching.')),
    );
}
await model.dispose();
