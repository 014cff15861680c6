import { join } from 'node:path';
import { Random, mean, range, sum } from '@parlance/core';
import { makeTrials, memoryCorpus } from '@parlance/data';
import { auc } from '@parlance/eval';
import { loadModel, openModel, saveModel, scoreTrials } from '@parlance/models';
import { INPUTS, USAGE, findRuns, phraseScore } from '@parlance/models/internal';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';
import { prepareContext } from '../src/data/context.js';
import { fitModel, loadRecipe } from '../src/index.js';
import { countUsage, countedText } from '../src/phrases/count-usage.js';
import { PAIR_KINDS, lossAndGradient } from '../src/phrases/objective.js';
import { heldOutFolds } from '../src/fit/phrase-folds.js';
import { trainPhraseNetwork } from '../src/phrases/train-network.js';
import { weighPhrases } from '../src/phrases/weigh.js';

const scratch = scratchFolder();

test("the network's gradient agrees with finite differences", () => {
  const random = new Random(3);
  const normals = (count, scale) => Float64Array.from(range(count), () => scale * random.normal());
  const texts = range(6).map(() => ({
    ids: Int32Array.from(random.shuffled(range(30)).slice(0, 12)),
    inputs: normals(12 * INPUTS.length, 1),
  }));
  const pairs = texts.flatMap((_, left) =>
    range(left).map((right) => ({
      left,
      right,
      kind: PAIR_KINDS[(left + right) % 3],
      counted: random.normal(),
    })),
  );
  const network = { inner: normals(5 * INPUTS.length, 0.15), outer: normals(6, 0.5) };
  const { gradient } = lossAndGradient(network, { texts, pairs });
  for (const name of ['inner', 'outer']) {
    network[name].forEach((value, at) => {
      const lossAt = (step) =>
        lossAndGradient({ ...network, [name]: network[name].with(at, value + step) }, { texts, pairs }).loss;
      expect(gradient[name][at]).toBeCloseTo((lossAt(1e-5) - lossAt(-1e-5)) / 2e-5, 5);
    });
  }
});

test('usage on a hand-worked case, which leaves out what too few speakers say', () => {
  const said = [
    ['a', 1, 'indeed indeed'],
    ['b', 1, 'secret'],
    ['a', 2, 'indeed'],
    ['c', 2, 'indeed'],
    ['b', 3, 'secret'],
  ];
  const { ids, usage } = countUsage(
    said.map(([speaker, call, text], id) =>
      countedText({ id: `${id}`, speaker, conversation: `${call}` }, findRuns([text])),
    ),
    2,
  );
  expect(ids).toEqual([findRuns(['indeed']).runs[0].id]);
  // Of the 10 pairs of texts, 2 share a speaker and 2 a recording. Of the 3 with this word, 1 does each.
  const lift = Math.log((1 + 1) / (0.2 * 3 + 1));
  const expected = [1 + Math.log((3 * 700) / 6) / 3, 2 * Math.log(5 / 4), lift, lift, Math.log(3 / 2)];
  expect([...usage.subarray(USAGE.length)]).toEqual(expected.map((value) => expect.closeTo(value, 5)));
});

describe('the discount for a shared subject', () => {
  /** As in Switchboard, only strangers ever share a subject, which adds `effect` to their score. */
  function trials(effect) {
    const random = new Random(1);
    return range(6000).map((index) => {
      const [same, isRelated] = [index % 3 === 0, index % 3 === 1];
      const subject = 0.1 + 0.02 * random.normal() + (isRelated ? 0.3 : 0);
      const score = 2 * same + effect * isRelated + random.normal();
      return {
        kind: same ? 'positive' : isRelated ? 'sameTopic' : 'unrelated',
        score,
        overlap: { subject, fullness: 1, habit: 0.1 + 0.01 * (same + random.normal()) },
      };
    });
  }
  function relatedLead(pairs) {
    const weighing = weighPhrases(pairs, 100);
    const [related, unrelated] = ['sameTopic', 'unrelated'].map((wanted) =>
      mean(
        pairs
          .filter(({ kind }) => kind === wanted)
          .map(({ score, overlap }) => score + phraseScore(weighing, overlap)),
      ),
    );
    return related - unrelated;
  }

  test.each([0, 1, 3])(
    'removes an effect of %i, and never counts the subject against one speaker',
    (effect) => {
      expect(Math.abs(relatedLead(trials(effect)))).toBeLessThan(0.15);
    },
  );
});

describe('a model with phrases', async () => {
  // Each speaker has runs of three ordinary words that nobody else uses, so no vocabulary can hold them.
  const withSayings = (seed) => {
    const random = new Random(seed, 'sayings');
    const saying = (own) =>
      range(3)
        .map(() => `word${own.below(40)}`)
        .join(' ');
    return inventedCorpus({ speakers: 40, calls: 3, utterances: 3, seed }).map((one) => ({
      ...{ ...one, speaker: `${seed} ${one.speaker}` },
      utterances: [
        ...one.utterances,
        ...range(20).map((place) => saying(place % 5 ? random : new Random(seed, one.speaker, place))),
      ],
    }));
  };
  const corpus = memoryCorpus(withSayings(1));
  const newcomers = withSayings(2);
  const fit = async (...set) => fitModel(await loadRecipe('stylometric', { set }), { corpus });
  const aucOf = async (stored) => {
    const others = memoryCorpus(newcomers);
    const scored = await scoreTrials(
      await openModel(stored),
      others,
      makeTrials(others, { levels: ['base'] }),
    );
    return auc(
      scored.map(({ score }) => score),
      scored.map(({ same }) => same),
    );
  };
  const stored = await fit();

  test('finds habits that no training speaker had', async () => {
    expect(1 - (await aucOf(stored))).toBeLessThan(0.85 * (1 - (await aucOf(await fit('phrases=null')))));
  });

  test('trains its network to a lower loss', async () => {
    const losses = [];
    const context = await prepareContext({ corpus });
    await trainPhraseNetwork(undefined, await heldOutFolds(context, 3), 100, {
      ...context,
      logMetrics: (metrics) => losses.push(metrics['phrases/loss']),
    });
    expect(losses[1]).toBeLessThan(0.95 * losses[0]);
  });

  test.each([null, 'general'])(
    'with the network %s, scores alike after saving, and its explanation names the saying and adds up',
    async (network) => {
      const stored = await fit(`phrases.network=${network}`);
      expect('means' in stored.phrases.weights).toBe(network !== null);
      await saveModel(stored, join(scratch, 'model'), { force: true });
      const model = await loadModel(join(scratch, 'model'));
      const [left, right] = newcomers.filter(({ speaker }) => speaker === newcomers[0].speaker);
      const { score } = await model.compare(left, right);
      expect(score).toBe((await (await openModel(stored)).compare(left, right)).score);
      const contributions = await (
        await openModel({ ...stored, calibration: undefined })
      ).explain(left, right);
      expect(sum(contributions.map(({ contribution }) => contribution))).toBeCloseTo(score, 4);
      expect(contributions).toContainEqual(
        expect.objectContaining({ feature: expect.stringMatching(/^(word\d+ ?){3}$/) }),
      );
    },
  );

  test('refuses a model without a network, and training on too few speakers', async () => {
    await saveModel(await fit('phrases=null'), join(scratch, 'plain'));
    await expect(fit(`phrases.network=${join(scratch, 'plain')}`)).rejects.toThrow('has no phrase network');
    const few = memoryCorpus(inventedCorpus({ speakers: 14 }));
    await expect(
      fitModel(await loadRecipe('stylometric', { set: ['phrases.steps=1'] }), { corpus: few }),
    ).rejects.toThrow('12 training speakers');
  });
});
