import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@parlance/core';
import { exportOnnx, openModel } from '@parlance/models';
import { fitModel, loadRecipe } from '@parlance/train';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../../tools/testing/index.js';
import { largestGap } from '../arrays.js';
import { CONVOLUTION, RUNTIME, asModel, corpus, documents, fitTiny, tiny, tinyRecipe } from './tiny.js';

const scratch = scratchFolder();
const SOURCE = readFileSync(CONVOLUTION, 'utf8');
let folders = 0;

/** Writes files into a new folder, and gives the path of its plugin.ts. */
function written(files: Record<string, string>): string[] {
  const folder = join(scratch, `plugin ${++folders}`);
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return [join(folder, 'plugin.ts')];
}

function changed(before: string, after: string): string[] {
  expect(SOURCE).toContain(before);
  return written({ 'plugin.ts': SOURCE.replace(before, after) });
}

describe('a model holds to the code that it was trained with', async () => {
  const files = {
    'plugin.ts': `import { bend } from './helper.js';\n${SOURCE.replace('ops.relu(', 'bend(ops, ')}`,
    'helper.ts': 'export const bend = (ops: any, x: unknown) => ops.relu(x);\n',
  };
  const other = { ...files, 'helper.ts': files['helper.ts'].replace('relu', 'tanh') };
  const model = asModel(
    (await fitTiny('convolution', { plugins: written(files), 'training.epochs': 0 })).encoder,
  );

  test('wherever the files lie, and whatever their line ends', async () => {
    const plugins = written({ ...files, 'helper.ts': `\ufeff${files['helper.ts'].replace('\n', '\r\n')}` });
    expect((await openModel(model, { plugins, ...RUNTIME })).dimension).toBe(8);
  });

  test('and refuses a change, even in a file that the plugin imports, unless told', async () => {
    const plugins = written(other);
    await expect(openModel(model, { plugins })).rejects.toThrow(/not the code.*--allow-changed-plugin/);
    await expect(exportOnnx(model, join(scratch, 'no.onnx'), { plugins })).rejects.toThrow(/not the code/);
    const warnings = [];
    await openModel(model, {
      plugins,
      allowChangedPlugin: true,
      onWarning: (text) => warnings.push(text),
      ...RUNTIME,
    });
    expect(warnings).toEqual([expect.stringContaining('not the code')]);
    await expect(openModel(model)).rejects.toThrow(/--plugin/);
  });

  test('and so does a run that resumes', async () => {
    const fit = async (plugins) =>
      fitModel(await tinyRecipe('convolution', { plugins, 'training.epochs': 1 }), {
        ...{ corpus, checkpointFolder: join(scratch, 'checkpoints'), ...RUNTIME },
      });
    await fit(written(files));
    await expect(fit(written(other))).rejects.toThrow(/has changed since this run began/);
  });
});

test.each([
  ['a shape', 'glorot([size, size]', 'glorot([2 * size, size]', 'return ops.dense(', 'cannot be multiplied'],
  ['its text handling', 'rows.get(word)', 'rows.fetch(word)', 'rows.get(word)', 'not a function'],
  ['a name', "weights['head.bias']", 'weights.bais', 'return ops.dense(', '\\n.*no weight "bais".*head.bias'],
])('a slip in %s names the line of the plugin', async (_, before, after, culprit, cause) => {
  const line = SOURCE.split('\n').findIndex((text) => text.includes(culprit)) + 1;
  const error = await fitTiny('convolution', { plugins: changed(before, after) }).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(new RegExp(`plugin\\.ts:${line}: .*${cause}`));
});

test.each([
  ['architecture(', 'architectur(', /needs a function called architecture/],
  ['prepare(', 'prepar(', /needs a function called prepare/],
  [
    "'head.bias': zeros([size])",
    "'head.bias': { ...zeros([3]), shape: [size] }",
    /"head.bias" 3 values for the shape \[8\]/,
  ],
  ['files: {', "files: { 'model.json': '',", /cannot keep "model.json", which is a reserved name/],
  ['dimension: size', 'dimension: size + 1', /dimension 9, and forward gives \[documents, 8\]/],
  ['return ops.dense(', 'ops.dense(', /must return its vectors/],
  ["mask: { type: 'float32'", "mask: { type: 'int32'", /"mask" as int32, so prepare must give .* Int32Array/],
  [
    'padSequences(crops, crop)',
    '{ ids: padSequences(crops).ids }',
    /input "mask", and prepare does not give it/,
  ],
  ['padSequences(crops,', 'padSequences(crops.slice(1),', /here \[8, 32\], and prepare gives \[7, 32\]/],
])('%s written as %s is refused before any step, with the cause', async (before, after, cause) => {
  const error = await fitTiny('convolution', { plugins: changed(before, after) }).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(/^The encoder in .*plugin\.ts /);
  expect(error.message).toMatch(cause);
});

test("a misspelt setting is refused by the plugin's own schema", async () => {
  await expect(tiny('convolution', { 'encoder.settings.sise': 3 })).rejects.toThrow(/convolution.*sise/s);
});

test('an encoder that lets padding in is noticed, and no vector depends on its batch', async () => {
  const plugins = changed('maskedMean(ops, ops.relu(found), mask)', 'ops.mean(ops.relu(found), 1)');
  const { encoder } = await fitTiny('convolution', { plugins, 'training.epochs': 0 });
  const warnings = [];
  const model = await openModel(asModel(encoder), {
    plugins,
    onWarning: (text) => warnings.push(text),
    ...RUNTIME,
  });
  expect(warnings).toEqual([expect.stringContaining('embedded alone')]);
  const [[alone], [together]] = [await model.embed([['yeah']]), await model.embed([['yeah'], documents[0]])];
  expect(largestGap(alone, together)).toBe(0);
});

test('a vector that is not finite is refused, and never scored', async () => {
  const plugins = changed('ops.relu(found)', 'ops.log(found)');
  const { encoder } = await fitTiny('convolution', { plugins, 'training.epochs': 0 }, { devTrials: [] });
  await expect(openModel(asModel(encoder), { plugins, ...RUNTIME })).rejects.toThrow(/not finite/);
});

test('a plugin for ops.tf trains with its own loss and sampler, and cannot be exported', async () => {
  const recipe = await loadRecipe('examples/plugin/recipe.yaml');
  const stored = await fitModel(recipe, { corpus, ...RUNTIME });
  expect(stored.training.metrics['dev/base/auc']).toBeGreaterThan(0.8);
  const { plugins } = recipe;
  const model = await openModel(stored, { plugins, ...RUNTIME });
  expect((await model.compare(documents[0], documents[0])).score).toBeCloseTo(1, 5);
  await expect(exportOnnx(stored, join(scratch, 'no.onnx'), { plugins })).rejects.toThrow(/TensorFlow only/);
});

test('a scorer from a plugin is fitted, stored and loaded, with any encoder', async () => {
  const plugins = written({
    'plugin.ts': `export default { scorers: { centred: {
      async fit({ limit }, context) {
        const all = [];
        for await (const { vector } of context.speakerVectors(limit)) all.push(vector);
        const values = all[0].map((_, at) => all.reduce((total, each) => total + each[at], 0) / all.length);
        return { weights: { mean: { shape: [values.length], values } } };
      },
      load: ({ weights }) => ({
        prepare: (vector) => vector.map((value, at) => value - weights.mean.values[at]),
        compare: (left, right) => left.reduce((total, value, at) => total + value * right[at], 0),
      }),
    } } };`,
  });
  const scorer = { kind: 'plugin', name: 'centred', settings: { limit: 100 } };
  const stored = await fitModel(await loadRecipe({ encoder: { kind: 'tfidf' }, scorer, plugins }), {
    corpus,
  });
  const model = await openModel(stored, { plugins });
  const mean = stored.scorer.weights.mean.values;
  const [vector] = await model.embed([documents[0]]);
  expect([model.score(mean, vector), model.score(vector, vector) > 0.1]).toEqual([0, true]);
  await expect(openModel(stored)).rejects.toThrow(/scorer comes from a plugin/);
});
