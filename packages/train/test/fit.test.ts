import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random, mean, range } from '@parlance/core';
import { assignSplits, indexedCorpus, memoryCorpus, withSplits } from '@parlance/data';
import { loadModel, openModel, saveModel } from '@parlance/models';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';
import { crossFit, fitLikelihoodRatio } from '../src/calibration/linear-fit.js';
import { calibrateModel, fitModel, loadRecipe } from '../src/index.js';

const scratch = scratchFolder();
const documents = inventedCorpus({ speakers: 60, utterances: 6 });
const whole = memoryCorpus(documents);
const corpus = withSplits(whole, assignSplits(whole));
const fit = async (recipe, options = {}, set = []) =>
  fitModel(await loadRecipe(recipe, { set }), { corpus, threads: 1, ...options });

describe('calibration', () => {
  // Scores from N(±1, 1) have the log-likelihood ratio 2 × score, whatever the share of each class.
  const random = new Random(1);
  const observations = range(20_000).map((at) => {
    const same = at % 5 === 0;
    return {
      same,
      scores: [(same ? 1 : -1) + random.normal(), random.normal()],
      speakers: [`s${at % 41}`, `s${at % 43}`],
    };
  });

  test.each([0.5, 0.1])('finds the true ratio at the prior %d, and gives noise no weight', (prior) => {
    const { weights, bias } = fitLikelihoodRatio(observations, prior);
    [...weights, bias].forEach((value, at) => expect(Math.abs(value - [2, 0, 0][at])).toBeLessThan(0.08));
  });

  test('cross-fitting scores a trial without its speakers', () => {
    const some = observations.slice(0, 500);
    const [{ speakers }] = some;
    const flipped = some.map((one) =>
      one.speakers.includes(speakers[0]) ? { ...one, same: !one.same } : one,
    );
    const fitted = (rest) => {
      const { weights, bias } = fitLikelihoodRatio(rest, 0.5);
      return ({ scores }) => weights[0] * scores[0] + bias;
    };
    const [before, after] = [crossFit(some, 5, fitted), crossFit(flipped, 5, fitted)];
    expect(after[0]).toBe(before[0]);
    expect(mean(after)).not.toBe(mean(before));
  });

  test('is refitted for a new domain without touching the scores', async () => {
    const stored = await fit('stylometric');
    const others = inventedCorpus({ speakers: 20, utterances: 2, seed: 2 }).map((one) => ({
      ...one,
      speaker: `new ${one.speaker}`,
    }));
    const { model } = await calibrateModel(await openModel(stored), memoryCorpus(others));
    expect(model.calibration).toMatchObject({ speakers: 20 });
    expect(model.calibration.scale).not.toBe(stored.calibration.scale);
    expect(model.scorer).toEqual(stored.scorer);
    await expect(calibrateModel(await openModel(stored), whole)).rejects.toThrow(/--allow-seen/);
  });
});

test('fitting never reads the test split, and gives the same model each time', async () => {
  const splits = new Set();
  const watched = indexedCorpus('watched', corpus.trimming, corpus.entries, {
    read: (rows) => (rows.forEach((row) => splits.add(corpus.entries[row].split)), corpus.read(rows)),
    close: async () => {},
  });
  expect(await fit('stylometric', { corpus: watched })).toEqual(await fit('stylometric'));
  expect([...splits].sort()).toEqual(['dev', 'train']);
});

test("a fusion's score is the weighted sum of its members', and it survives saving", async () => {
  const stored = await fit({
    members: [
      {
        extends: 'stylometric',
        encoder: { views: { words: 0, turnWords: 0, pairs: 0, frames: 0, characters: 0 } },
      },
      'tfidf',
    ],
    weights: [0.5, 2],
  });
  await saveModel(stored, join(scratch, 'fusion'));
  const model = await loadModel(join(scratch, 'fusion'));
  const pair = documents.slice(0, 2);
  const parts = await Promise.all(model.members.map(async (member) => (await member.compare(...pair)).score));
  expect((await model.compare(...pair)).score).toBeCloseTo(0.5 * parts[0] + 2 * parts[1], 6);
  expect(await model.compare(...pair)).toEqual(await (await openModel(stored)).compare(...pair));
});

test('a model from a later release, or with a damaged file, is refused with the cause', async () => {
  const folder = join(scratch, 'spoiled');
  await saveModel(await fit('stylometric'), folder);
  writeFileSync(join(folder, 'vocabulary.json'), '{"functionWords":[],"terms":{"words":["a"]}}');
  await expect(loadModel(folder)).rejects.toThrow(/spoiled/);
  const description = JSON.parse(readFileSync(join(folder, 'model.json'), 'utf8'));
  writeFileSync(join(folder, 'model.json'), JSON.stringify({ ...description, formatVersion: 99 }));
  await expect(loadModel(folder)).rejects.toThrow(/upgrade/i);
});

describe.each([
  ['stylometric', []],
  ['speech', ['members.1.training.epochs=1']],
])('%s runs on', (recipe, set) => {
  const bare = ({ id, speaker, utterances }) => ({ id, speaker, utterances });
  test.each([
    ['a few speakers and no other label', inventedCorpus({ speakers: 12 }).map(bare)],
    [
      'short texts in meetings of six',
      inventedCorpus({ speakers: 48, utterances: 5 }).map((one, at) => ({
        ...bare(one),
        conversation: `m${Math.floor(at / 6)}`,
      })),
    ],
  ])('%s', async (_, some) => {
    const { training } = await fit(recipe, { corpus: memoryCorpus(some) }, set);
    expect(training.metrics['dev/base/auc']).toBeGreaterThan(0.7);
  });
});

test('one document a speaker is refused with what is needed', async () => {
  await expect(fit('stylometric', { corpus: memoryCorpus(documents.slice(0, 60)) })).rejects.toThrow(
    /two documents or more/,
  );
});
