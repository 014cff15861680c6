// What each part of the speech recipe adds on dev, with paired intervals. See docs/results.md.
//   npx tsx --conditions=parlance-source tools/studies/ablation.ts CORPUS.arrow FOLDER [RECIPE...]
// Runs are kept in FOLDER, so a second call trains only what is missing.
import { join } from 'node:path';
import { type ScoredTrial, makeTrials, openCorpus } from '@parlance/data';
import { type Difference, compareScores } from '@parlance/eval';
import { loadModel, scoreTrials } from '@parlance/models';
import { loadRecipe, train } from '@parlance/train';

const VIEWS = [
  'words',
  'pairs',
  'frames',
  'disfluencies',
  'recurrences',
  'characters',
  'functionPairs',
  'wordLengths',
];

/** For each recipe, the changes to try, as for --set. */
const CHANGES: Record<string, string[][]> = {
  stylometric: [
    ...VIEWS.map((view) => [`encoder.views.${view}=0`]),
    ['encoder.layout=counted'],
    ['encoder.speakerPower=0'],
    ['encoder.conversationDiscount=0'],
    ['scorer.lengthShare=0', 'scorer.residualShare=0'],
    ['scorer.residualWeight=0'],
    ['scorer={kind: cosine}'],
    ['phrases=null'],
  ],
  'adhominem-small': [
    ['sampler.partners=0'],
    ['encoder.words=5000', 'encoder.maskUnknownSpelling=false'],
    ['encoder.windowLength=64', 'encoder.hopLength=32', 'encoder.randomWindows=7'],
    ['losses.topicAdversary={weight: 0.1}'],
  ],
  speech: [
    ['members=[{extends: stylometric, phrases: null}]'],
    ['lines=false'],
    ['phrases.network=null'],
    ['phrases=null'],
  ],
};

const [path, folder, ...chosen] = process.argv.slice(2);
const corpus = await openCorpus(path);
const devTrials = makeTrials(corpus, { split: 'dev' });

async function devScores(name: string, set: string[]): Promise<ScoredTrial[]> {
  const out = join(folder, [name, ...set].join(' ').replace(/[^\w.=]+/g, '-'));
  console.error(`Training ${out}`);
  await train(await loadRecipe(name, { set }), { corpus, out, threads: 1, resume: true });
  const model = await loadModel(out, { threads: 1 });
  const scores = await scoreTrials(model, corpus, devTrials);
  await model.dispose();
  return scores;
}

function describe({ difference, interval }: Difference): string {
  const signed = (value: number): string => `${value < 0 ? '−' : '+'}${Math.abs(value).toFixed(3)}`;
  return `${signed(difference)} [${signed(interval!.low)}, ${signed(interval!.high)}]`;
}

for (const name of chosen.length > 0 ? chosen : Object.keys(CHANGES)) {
  const whole = await devScores(name, []);
  const aucs = compareScores(whole, whole).map(({ auc }) => auc.first.toFixed(3));
  console.log(`| **\`${name}\`** | ${aucs.join(' | ')} |`);
  for (const set of CHANGES[name]) {
    const differences = compareScores(await devScores(name, set), whole).map(({ auc }) => describe(auc));
    console.log(`| \`${set.join(' ')}\` | ${differences.join(' | ')} |`);
  }
}
await corpus.close();
