import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random, groupBy, mean, range, sum } from '@parlance/core';
import { makeTrials, memoryCorpus, relayout } from '@parlance/data';
import { auc } from '@parlance/eval';
import { loadModel, openModel, saveModel, scoreTrials } from '@parlance/models';
import { breakMeasurer, lineShift, outsideSpaces, usualBreaks } from '@parlance/models/internal';
import { describe, expect, test } from 'vitest';
import { cliJson, scratchFolder } from '../../../tools/testing/index.js';
import { adapt, calibrateModel, fitModel, loadRecipe } from '../src/index.js';

const scratch = scratchFolder();
const OPENERS = 'well so yeah oh and but now right'.split(' ');

/** Every line has all the openers, and a speaker shows mostly in which one comes first. */
function talkers(seed) {
  return range(48 * 4).map((index) => {
    const speaker = `${seed} ${index >> 2}`;
    const [own, random] = [new Random(seed, speaker), new Random(seed, index)];
    const [opener, pet] = [own.pick(OPENERS), `word${own.below(60)}`];
    const word = () => (random.chance(0.012) ? pet : `word${random.below(60)}`);
    const line = () => {
      const first = random.chance(0.5) ? opener : random.pick(OPENERS);
      const rest = [
        ...OPENERS.filter((other) => other !== first),
        ...range(random.below(12)).map(word),
        'okay',
      ];
      return [first, ...random.shuffled(rest), 'okay'].join(' ');
    };
    return {
      id: `${seed} ${index}`,
      speaker,
      conversation: `${seed} ${index}`,
      utterances: range(24).map(line),
    };
  });
}

test('the measures of a hand-worked text', () => {
  const measure = breakMeasurer({ base: Math.log(1 / 3), words: 'yes', after: [Math.log(3)], before: [0] });
  // The chances of a break in the three gaps are 1/2, 1/4 and 1/4, and the first has one.
  expect(measure(['Yes.', '', 'go on now'])).toEqual({
    words: 4,
    surplus: expect.closeTo(0, 9),
    placing: expect.closeTo(Math.log(1 / 2 / (1 / 3)), 9),
  });
  expect(measure([])).toEqual({ words: 1, surplus: 0, placing: 0 });
});

test('the lines move a score part of the way to their own, and never far', () => {
  const weighing = { scale: 2, offset: 1, share: 0.5, most: 3 };
  expect(lineShift(weighing, 1, 0.01)).toBeCloseTo(0.01, 6);
  expect([1e6, -1e6].map((read) => lineShift(weighing, 0, read))).toEqual([3, -3]);
});

describe('a model with lines', async () => {
  const corpus = memoryCorpus(talkers(1));
  const fit = async (own, ...set) =>
    fitModel(await loadRecipe('stylometric', { set: ['phrases=null', ...set] }), { corpus: own });
  const stored = await fit(corpus, 'lines=true');
  const [model, without] = await Promise.all([openModel(stored), openModel({ ...stored, lines: undefined })]);
  const newcomers = talkers(2);
  const [left, right] = newcomers.map(({ utterances }) => utterances);
  const scoreOf = async (own, ...texts) => (await own.compare(...texts)).score;

  test('tells new speakers apart better', async () => {
    const others = memoryCorpus(newcomers);
    const errorOf = async (own) => {
      const scored = await scoreTrials(own, others, makeTrials(others, { levels: ['base'] }));
      return 1 - auc(...['score', 'same'].map((key) => scored.map((trial) => trial[key])));
    };
    expect(await errorOf(model)).toBeLessThan(0.8 * (await errorOf(without)));
  });

  test('takes new speakers for usual, but not lines of the same lengths in other places', () => {
    const usualOf = usualBreaks(stored.lines.breaks);
    const shifted = (lines) => {
      const words = lines.join(' ').split(' ');
      return lines.toReversed().map((line) => words.splice(0, line.split(' ').length).join(' '));
    };
    expect(mean(newcomers.map(({ utterances }) => usualOf(utterances)))).toBeGreaterThan(0.95);
    expect(mean(newcomers.map(({ utterances }) => usualOf(shifted(utterances))))).toBeLessThan(0.05);
  });

  test.each(['joined', 'cues', 'flowed', 'one-line'])(
    'leaves the lines out of a text in %s',
    async (layout) => {
      const recut = relayout(right, layout);
      const expected = await scoreOf(without, left, right);
      expect(await scoreOf(model, left, recut)).toBe(expected);
      expect(await scoreOf(model, relayout(left, layout), recut)).toBe(expected);
      expect(model.conditionOf(recut).novelty).toBe(model.conditionOf(right).novelty);
    },
  );

  test('is symmetric, and blind to case and punctuation', async () => {
    const score = await scoreOf(model, left, right);
    expect(score).not.toBe(await scoreOf(without, left, right));
    expect(await scoreOf(model, relayout(right, 'sentences'), left)).toBeCloseTo(score, 9);
  });

  test('is explained by contributions that add up', async () => {
    const contributions = await model.explain(left, right);
    const { llr } = await model.compare(left, right);
    expect(sum(contributions.map(({ contribution }) => contribution))).toBeCloseTo(llr, 4);
    expect(contributions.map(({ feature }) => feature)).toContain('how long the utterances are');
  });

  test('gives a search the lines as what lies outside the style spaces', async () => {
    const sides = (await model.embed([left, right])).map((vector) => model.scorer.prepare(vector));
    const shift = (await scoreOf(model, left, right)) - (await scoreOf(without, left, right));
    expect(outsideSpaces(model.scorer, ...sides)).toBeCloseTo(shift, 9);
  });

  test('keeps its answers and its fingerprint when saved', async () => {
    await saveModel(stored, join(scratch, 'model'));
    const loaded = await loadModel(join(scratch, 'model'));
    expect(await loaded.compare(left, right)).toEqual(await model.compare(left, right));
    expect(loaded.fingerprint).toBe(model.fingerprint);
    expect(loaded.fingerprint).not.toBe(without.fingerprint);
  });

  test('shows its lines in inspect, as general shows its phrases', async () => {
    await saveModel(stored, join(scratch, 'inspected'));
    const [own, general] = await Promise.all(
      [join(scratch, 'inspected'), 'general'].map((source) => cliJson(['inspect', source])),
    );
    expect([own.lines.encoder, own.phrases]).toEqual(['stylometric', undefined]);
    expect([general.lines, general.phrases]).toEqual([undefined, true]);
  });

  test('refuses a folder whose lines have lines, or whose table is cut short', async () => {
    const [plain, nested] = ['plain', 'nested'].map((name) => join(scratch, name));
    await Promise.all([plain, nested].map((folder) => saveModel(stored, folder)));
    cpSync(plain, join(nested, 'lines'), { recursive: true });
    await expect(loadModel(nested)).rejects.toThrow('nested at most');
    const manifest = JSON.parse(readFileSync(join(plain, 'model.json'), 'utf8'));
    manifest.lines.breaks.after.pop();
    writeFileSync(join(plain, 'model.json'), JSON.stringify(manifest));
    await expect(loadModel(plain)).rejects.toThrow('each word needs a value');
  });

  test('still takes any layout once calibrated again, and gets the lines of the texts that it is adapted to', async () => {
    const { model: again } = await calibrateModel(model, memoryCorpus(newcomers));
    expect(again.calibration.conditions.layoutCues).toEqual([]);
    await saveModel(stored, join(scratch, 'parent'));
    const few = [...groupBy(newcomers, ({ speaker }) => speaker).values()].slice(0, 12).flat();
    const adapted = (await adapt(memoryCorpus(few), { model: join(scratch, 'parent') })).model;
    expect(adapted.members.map(({ lines }) => lines)).toEqual([undefined, undefined]);
    expect(adapted.lines.breaks).not.toEqual(stored.lines.breaks);
    expect(adapted.calibration.conditions.layoutCues).toEqual([]);
  });

  test('has none if the training texts have no line breaks', async () => {
    const flat = talkers(1).map((one) => ({ ...one, utterances: [one.utterances.join(' ')] }));
    expect((await fit(memoryCorpus(flat), 'lines=true')).lines).toBeUndefined();
  });
});

test.each(['normalisation=spoken', 'calibration.answers=rescale'])('%s leaves lines out', async (setting) => {
  const linesOf = async (...set) => (await loadRecipe('tfidf', { set: ['lines=true', ...set] })).lines;
  expect([await linesOf(), await linesOf(setting)]).toEqual([true, undefined]);
});
