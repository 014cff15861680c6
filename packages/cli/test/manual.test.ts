import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadModel } from '@parlance/models';
import { expect, test } from 'vitest';
import { cliJson, scratchFolder } from '../../../tools/testing/index.js';
import { writeTinyCorpus, writeTinyRecipe } from '../../../tools/testing/tiny-training.js';

const root = scratchFolder();

test("the manual's program compares two transcripts with a trained LUAR, without TensorFlow", async () => {
  const [corpus, recipe, out] = ['corpus.arrow', 'luar.yaml', 'run'].map((name) => join(root, name));
  await writeTinyCorpus(corpus);
  await writeTinyRecipe(recipe, 'luar', { epochs: 1 });
  await cliJson(['train', recipe, '--corpus', corpus, '--out', out, '--threads=1']);

  const [, program] = /```js\n(.*?)```/s.exec(readFileSync('docs/models.md', 'utf8'));
  expect(program.trim().split('\n').length).toBeLessThanOrEqual(10);
  const env = { ...process.env, PARLANCE_TENSORFLOW: join(root, 'missing') };
  const printed = execFileSync(process.execPath, ['--input-type=module', '-', out], { input: program, env });

  const [monday, friday] = program
    .match(/(?<== )\[.*\]/g)
    .map((list) => JSON.parse(list.replaceAll("'", '"')));
  const model = await loadModel(out);
  expect(JSON.parse(printed)).toEqual({
    score: expect.closeTo((await model.compare(friday, monday)).score, 5),
    llr: expect.any(Number),
    probability: expect.any(Number),
  });
  await model.dispose();
});

test("the manual's links lead to files and headings that exist", () => {
  const anchorsOf = (page) =>
    readFileSync(page, 'utf8')
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)].flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
