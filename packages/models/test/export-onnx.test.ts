import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chunks, range, sum } from '@parlance/core';
import { type OnnxInputs, openOnnxSession } from '@parlance/engine';
import { type StoredModel, exportOnnx, openModel } from '@parlance/models';
import { adhominemInputs, loadTokenizer, windowDocument } from '@parlance/models/internal';
import { describe, expect, test } from 'vitest';
import { PYTHON, cliJson, runCli, scratchFolder } from '../../../tools/testing/index.js';
import { settings, untrainedAdhominem, vocabulary } from './adhominem/untrained.js';
import { VARIANTS, checkpoint, expected, largestGap, luarWith } from './transformer/checkpoints.js';

const scratch = scratchFolder();
const { documents } = expected;

/** Padded in both utterances and tokens, with an id that would show if it were read. */
async function paddedInputs({ encoder }: StoredModel): Promise<OnnxInputs> {
  const tokenizer = await loadTokenizer(
    encoder!.files['tokenizer.json'],
    encoder!.settings.keptWords as string[],
  );
  const shape = [documents.length, 6, 20];
  const rows = documents.flatMap((texts) =>
    range(6).map((row) => (row < texts.length ? tokenizer.encode(texts[row], 20) : [])),
  );
  const padded = (value: (id?: number) => number) => ({
    shape,
    values: Int32Array.from(rows.flatMap((ids) => range(20).map((place) => value(ids[place])))),
  });
  return { input_ids: padded((id) => id ?? 7), attention_mask: padded((id) => Number(id !== undefined)) };
}

test.each(Object.keys(VARIANTS))("%s's export gives Python's vectors on padded input", async (name) => {
  const stored = await VARIANTS[name]();
  const path = join(scratch, `${name}.onnx`);
  await exportOnnx(stored, path);
  const session = await openOnnxSession(readFileSync(path), { threads: 1 });
  const { vector, utterance_attention: shares } = await session.run(await paddedInputs(stored), [
    'vector',
    'utterance_attention',
  ]);
  expect(largestGap([vector.values], expected.vectors[name])).toBeLessThan(1e-5);
  chunks([...shares.values], 6).forEach((row, index) => {
    expect(sum(row.slice(0, documents[index].length))).toBeCloseTo(1, 5);
    expect(sum(row.slice(documents[index].length))).toBe(0);
  });
});

describe.skipIf(!PYTHON)("Python's onnxruntime", () => {
  async function expectSameVectors(stored: StoredModel, inputs: OnnxInputs) {
    const path = join(scratch, `python-${stored.encoder!.kind}.onnx`);
    await exportOnnx(stored, path);
    const input = JSON.stringify(inputs, (_, value) => (value instanceof Int32Array ? [...value] : value));
    const { outputs, metadata } = JSON.parse(
      execFileSync(PYTHON, ['tools/reference/run_onnx.py', path], { input, encoding: 'utf8' }),
    );
    const model = await openModel(stored, { threads: 1 });
    expect(largestGap(outputs.vector, await model.embed(documents))).toBeLessThan(1e-5);
    expect(metadata).toMatchObject(stored.encoder!.files);
    return JSON.parse(metadata.parlance);
  }

  test('runs a LUAR export, whose metadata says how to mask', async () => {
    const stored = await luarWith({ keptWords: ['you', 'so'] });
    expect(await expectSameVectors(stored, await paddedInputs(stored))).toMatchObject({
      formatVersion: 1,
      settings: { maxTokens: 20, keptWords: ['you', 'so'], maskToken: '<mask>' },
    });
  });

  test('runs an AdHominem export', async () => {
    const windowed = documents.map((utterances) => windowDocument({ utterances }, settings));
    const snakeCase = (name: string) => name.replace(/[A-Z]/, (letter) => `_${letter.toLowerCase()}`);
    const arrays = Object.entries(adhominemInputs(windowed, vocabulary, settings));
    const inputs = Object.fromEntries(arrays.map(([name, array]) => [snakeCase(name), array]));
    expect(await expectSameVectors(untrainedAdhominem(), inputs)).toMatchObject({
      kind: 'adhominem',
      settings,
    });
  });
});

test('a model without one neural encoder is refused with the reason', async () => {
  const neural = untrainedAdhominem();
  const counting = { ...neural, encoder: { ...neural.encoder!, kind: 'tfidf' } };
  const fused = { ...neural, encoder: undefined, members: [counting, neural] };
  await expect(exportOnnx(counting, join(scratch, 'no.onnx'))).rejects.toThrow('is tfidf');
  await expect(exportOnnx(fused, join(scratch, 'no.onnx'))).rejects.toThrow(/: members\/2\.$/);
});

test('the command lists the inputs and outputs, and does not overwrite', async () => {
  const args = ['export', '--model', checkpoint('luar'), '--out', join(scratch, 'command.onnx')];
  expect(await cliJson(args)).toMatchObject({
    inputs: [{ name: 'input_ids' }, { name: 'attention_mask' }],
    outputs: [
      { name: 'vector', shape: ['documents', 8] },
      { name: 'utterance_attention' },
      { name: 'token_attention' },
    ],
  });
  expect(await runCli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });
});
