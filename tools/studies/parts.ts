// The test AUC of each part of a fused model alone, and of the model without its phrases. See docs/results.md.
//   npx tsx --conditions=parlance-source tools/studies/parts.ts MODEL CORPUS.arrow TRIALS.csv
import { groupBy } from '@parlance/core';
import { openCorpus, readTrials } from '@parlance/data';
import { auc } from '@parlance/eval';
import { loadModel, rowsOfTrials } from '@parlance/models';
import { loadPhrases, overlapOf } from '@parlance/models/internal';
import { splitVector } from '../../packages/models/src/model/fusion.js';

const [source, corpusPath, trialsPath] = process.argv.slice(2);
const [model, corpus, trials] = await Promise.all([
  loadModel(source, { threads: 1 }),
  openCorpus(corpusPath),
  readTrials(trialsPath),
]);
const phrases = loadPhrases(model.stored.phrases!);
const dimensions = model.members.map(({ dimension }) => dimension);
const vectors = new Map<string, Float32Array>();
for await (const batch of model.embedCorpus(corpus, rowsOfTrials(corpus, trials)))
  batch.ids.forEach((id, place) => vectors.set(id, batch.vectors[place]));

const scored = trials.map(({ left, right, level = 'base', same }) => {
  const [one, other] = [left, right].map((id) => vectors.get(id)!);
  const sides = [one, other].map((vector) => splitVector(vector, dimensions));
  const [onePhrases, otherPhrases] = [one, other].map((vector) =>
    phrases.scorer.prepare(vector.subarray(-phrases.dimension)),
  );
  const whole = model.score(one, other);
  const scores: [string, number][] = [
    ['the whole model', whole],
    ['without phrases', whole - phrases.scorer.compare(onePhrases, otherPhrases)],
    ['the phrase network alone', overlapOf(onePhrases, otherPhrases).habit],
    ...model.members.map((member, place): [string, number] => [
      `${member.stored.name} alone`,
      member.score(sides[0][place], sides[1][place]),
    ]),
  ];
  return { level, same: same === true, scores };
});
await Promise.all([model.dispose(), corpus.close()]);

console.log('part,level,auc');
for (const [level, own] of groupBy(scored, ({ level }) => level)) {
  const labels = own.map(({ same }) => same);
  own[0].scores.forEach(([name], place) => {
    const scores = own.map((trial) => trial.scores[place][1]);
    console.log([name, level, auc(scores, labels).toFixed(4)].join());
  });
}
