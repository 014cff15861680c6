// The manual's convolutional encoder, from a folder outside any project: trained, swept, exported and run in Python.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openCorpus } from '@parlance/data';
import { loadModel } from '@parlance/models';
import { loadRecipe, train } from '@parlance/train';
import { beforeAll, expect, test } from 'vitest';
import { PYTHON, cliJson, runCli, scratchFolder } from '../../../tools/testing/index.js';
import { writeTinyCorpus } from '../../../tools/testing/tiny-training.js';

const root = scratchFolder();
const [plugin, recipe, corpus, run] = ['convolution.ts', 'convolution.yaml', 'corpus.arrow', 'run'].map(
  (name) => join(root, name),
);
const SMALL = ['encoder.settings.size=16', 'encoder.settings.crop=64', 'optimiser.learningRate=0.02'];
const TEXTS = [
  ['um well you know', 'yeah'],
  ['so i guess the roses just sort of like it', 'oh', 'right right unheard'],
  ['okay'],
];
let trained;

beforeAll(async () => {
  cpSync('examples/plugin', root, { recursive: true });
  await writeTinyCorpus(corpus);
  const opened = await openCorpus(corpus);
  trained = await train(await loadRecipe(recipe, { set: SMALL }), { corpus: opened, out: run, threads: 1 });
  await opened.close();
});

test('the manual shows the file as it is, in about 60 lines', () => {
  const [source, manual] = [plugin, 'docs/plugins.md'].map((path) => readFileSync(path, 'utf8'));
  expect(manual).toContain(`\`\`\`ts\n${source}\`\`\``);
  expect(manual).toContain(`\`\`\`yaml\n${readFileSync(recipe, 'utf8')}\`\`\``);
  expect(source.trim().split('\n').length).toBeLessThanOrEqual(65);
});

test('it learns, and its model is used in batches without TensorFlow', async () => {
  expect(trained.metrics['dev/auc']).toBeGreaterThan(0.7);
  const env = { PARLANCE_TENSORFLOW: join(root, 'missing') };
  const args = [
    'embed',
    '--model',
    run,
    '--corpus',
    corpus,
    '--out',
    join(root, 'vectors.arrow'),
    '--threads=1',
  ];
  const { code, stderr } = await runCli([...args, '--plugin', plugin], { env });
  expect([code, stderr]).toEqual([0, expect.not.stringContaining('embedded alone')]);
});

test('a sweep varies its settings, and needs no ONNX Runtime', async () => {
  const config = join(root, 'sweep.yaml');
  writeFileSync(
    config,
    'recipe: convolution.yaml\ncorpus: corpus.arrow\ngrid: {encoder.settings.words: [1, 100]}',
  );
  const set = [...SMALL, 'training.epochs=2'].flatMap((line) => ['--set', line]);
  const { bestRecipe } = await cliJson(
    ['sweep', config, '--out', join(root, 'sweep'), '--jobs=1', '--threads=1', ...set],
    { env: { PARLANCE_ONNXRUNTIME: join(root, 'missing') } },
  );
  expect((await loadRecipe(bestRecipe)).encoder).toMatchObject({ settings: { words: 100 } });
});

test.skipIf(!PYTHON)("Python's onnxruntime gets the training engine's vectors from its export", async () => {
  const out = join(root, 'convolution.onnx');
  await cliJson(['export', '--model', run, '--out', out, '--plugin', plugin]);
  const script = `
import json, os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import numpy as np, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
words = json.loads(session.get_modelmeta().custom_metadata_map["words.json"])
texts = [[*" ".join(text).split(), "¶"] for text in json.load(sys.stdin)]  # Normalised, each is one line.
ids = np.zeros((len(texts), max(map(len, texts))), np.int32)
mask = np.zeros(ids.shape, np.float32)
for row, text in enumerate(texts):
    ids[row, : len(text)] = [words.index(word) + 1 if word in words else 0 for word in text]
    mask[row, : len(text)] = 1
print(json.dumps(session.run(["vector"], {"ids": ids, "mask": mask})[0].tolist()))`;
  const vectors = JSON.parse(
    execFileSync(PYTHON, ['-c', script, out], { input: JSON.stringify(TEXTS), encoding: 'utf8' }),
  );

  const model = await loadModel(run, { plugins: [plugin], runtime: 'tensorflow', threads: 1 });
  for (const [index, text] of TEXTS.entries()) {
    const [wanted] = await model.embed([text]);
    expect(vectors[index]).toEqual([...wanted].map((value) => expect.closeTo(value, 4)));
  }
  await model.dispose();
});
