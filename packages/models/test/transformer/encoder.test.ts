import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, sum } from '@parlance/core';
import { loadModel, openModel, readModel, saveModel } from '@parlance/models';
import { loadBackbone, loadEncoder } from '@parlance/models/internal';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../../tools/testing/index.js';
import { VARIANTS, checkpoint, expected, largestGap, luarWith } from './checkpoints.js';

const scratch = scratchFolder();
const { documents } = expected;
const options = { threads: 1 };

test.each(Object.keys(VARIANTS))('%s gives the vectors that Python gives', async (name) => {
  const model = await openModel(await VARIANTS[name](), options);
  expect(model.dimension).toBe(expected.vectors[name][0].length);
  expect(largestGap(await model.embed(documents), expected.vectors[name])).toBeLessThan(1e-5);
  const attention = await model.attention(documents[2]);
  expect(attention).toHaveLength(documents[2].length);
  expect(sum(attention!.flat().map(({ weight }) => weight))).toBeCloseTo(1, 5);
});

test.each(['float32', 'int8'] as const)(
  'in %s a vector does not depend on the other documents',
  async (precision) => {
    const load = () => loadModel(checkpoint('cisr'), { ...options, precision });
    const neighbours = documents.map((document) => document.map((text) => text.replaceAll('a', 'x')));
    const together = await (await load()).embed([...neighbours, documents[0]]);
    const alone = await (await load()).embed([documents[0]]);
    expect(largestGap(together.slice(-1), alone)).toBeLessThan(1e-6);
  },
);

test("MPNet's bias is right at every distance", async () => {
  const stored = await readModel(checkpoint('mpnet'));
  stored.encoder!.settings.maxTokens = 158;
  const vectors = await (await openModel(stored, options)).embed([[expected.longUtterance]]);
  expect(largestGap(vectors, expected.vectors.mpnetLong)).toBeLessThan(1e-5);
});

test.each([
  ['sbert', 'with'],
  ['sbert', 'without'],
  ['cisr', 'with'],
  ['cisr', 'without'],
])("%s pooled %s its default prompt gives sentence-transformers' vectors", async (name, pooled) => {
  const folder = join(scratch, `${name} ${pooled}`);
  cpSync(checkpoint(name), folder, { recursive: true });
  const prompts = { prompts: { other: 'so', mine: expected.prompt }, default_prompt_name: 'mine' };
  writeFileSync(join(folder, 'config_sentence_transformers.json'), JSON.stringify(prompts));
  writeFileSync(join(folder, '1_Pooling/config.json'), JSON.stringify({ include_prompt: pooled === 'with' }));
  const model = await loadModel(folder, options);
  const wanted = expected.vectors[`${name} ${pooled} its prompt`];
  expect(largestGap(await model.embed(documents), wanted)).toBeLessThan(1e-5);
  expect((await model.attention(['you so']))!.flat().map(({ text }) => text)).toEqual(['you', 'so']);
});

test('the words past the token limit are counted, and a text that is mostly unread gets a warning', async () => {
  const encoder = await loadEncoder((await readModel(checkpoint('sbert'))).encoder!, options);
  // Each word is one token, and 18 fit between the special ones.
  const texts = [['so '.repeat(18)], ['yeah', 'so '.repeat(20)], ['so '.repeat(100)]].map((utterances) => ({
    utterances,
  }));
  expect(texts.map((text) => encoder.unreadWords!(text))).toEqual([0, 2, 82]);
  const warned: number[] = [];
  for (const [index, text] of texts.entries())
    await encoder.embed([text], { onWarning: () => warned.push(index) });
  expect(warned).toEqual([2]);
});

test('an aborted signal stops even a text whose utterances are known, and disposing twice is harmless', async () => {
  const encoder = await loadEncoder((await readModel(checkpoint('luar'))).encoder!, options);
  const texts = [{ utterances: documents[0] }];
  await encoder.embed(texts);
  await expect(encoder.embed(texts, { signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
  await encoder.dispose!();
  await encoder.dispose!();
  await expect(encoder.embed(texts)).rejects.toThrow(/disposed/);
});

test('a model, too, stops comparing at an aborted signal, and can be disposed of twice', async () => {
  const model = await loadModel(checkpoint('sbert'), options);
  const compare = (signal?: AbortSignal) => model.compare(documents[0], documents[1], { signal });
  await compare();
  await expect(compare(AbortSignal.abort())).rejects.toThrow(/abort/);
  await Promise.all([model.dispose(), model.dispose()]);
  await expect(compare()).rejects.toThrow(/disposed/);
});

test('int8 stays near float32', async () => {
  const model = await loadModel(checkpoint('cisr'), { ...options, precision: 'int8' });
  const gap = largestGap(await model.embed(documents), expected.vectors.cisr);
  expect(gap).toBeGreaterThan(1e-5);
  expect(gap).toBeLessThan(0.1);
});

test('content masking hides the words outside the list, and only those', async () => {
  const model = await openModel(await luarWith({ keptWords: ['you', 'know'] }), options);
  const [dogs, cars, other] = await model.embed([
    ['you know dogs'],
    ['you know carburettors'],
    ['you you dogs'],
  ]);
  expect(largestGap([dogs], [cars])).toBe(0);
  expect(largestGap([dogs], [other])).toBeGreaterThan(1e-3);
});

test('a document without utterances has a finite vector', async () => {
  const [vector] = await (await loadModel(checkpoint('luar'), options)).embed([[]]);
  expect([...vector].filter(Number.isFinite)).toHaveLength(8);
});

test('a saved copy needs nothing outside itself, and serves as a backbone', async () => {
  const folder = join(scratch, 'saved');
  await saveModel(await readModel(checkpoint('luar')), folder);
  expect(
    largestGap(await (await loadModel(folder, options)).embed(documents), expected.vectors.luar),
  ).toBeLessThan(1e-5);
  expect(await loadBackbone(folder)).toEqual(await loadBackbone(checkpoint('luar')));
});

describe('a checkpoint that cannot be run is refused with its cause', () => {
  const edit = (file: string, change: object) => (folder: string) => {
    const path = join(folder, file);
    writeFileSync(path, JSON.stringify(Object.assign(JSON.parse(readFileSync(path, 'utf8')), change)));
  };
  const cases: [RegExp, (folder: string) => void][] = [
    [/"gpt2" is not supported/, edit('config.json', { model_type: 'gpt2' })],
    [/hidden_act/, edit('config.json', { hidden_act: 'relu' })],
    [/multiple of the number of heads/, edit('config.json', { num_attention_heads: 5 })],
    [
      /Dense is not supported/,
      edit('modules.json', [{ type: 'sentence_transformers.models.Dense', path: '' }]),
    ],
    [
      /pooling by max and mean|pooling by mean and max/,
      edit('1_Pooling/config.json', { pooling_mode_max_tokens: true }),
    ],
    [/has no model.safetensors or pytorch_model.bin/, (folder) => rmSync(join(folder, 'model.safetensors'))],
    [/git lfs pull/, (folder) => writeFileSync(join(folder, 'model.safetensors'), 'version https://git-lfs')],
    [/tokenizer.json is not a tokenizer/, (folder) => writeFileSync(join(folder, 'tokenizer.json'), '{')],
    [
      /different models/,
      (folder) => cpSync(checkpoint('cisr/tokenizer.json'), join(folder, 'tokenizer.json')),
    ],
  ];
  test.each(cases.map((entry, index) => [...entry, index] as const))('%s', async (message, spoil, index) => {
    const folder = join(scratch, `spoilt-${index}`);
    cpSync(checkpoint('sbert'), folder, { recursive: true });
    spoil(folder);
    const error = await loadModel(folder, options).catch((error: unknown) => error);
    expect(error).toBeInstanceOf(InputError);
    expect((error as Error).message).toMatch(message);
  });
});
