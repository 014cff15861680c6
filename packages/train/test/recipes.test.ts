import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { builtInRecipes, loadRecipe, recipeJsonSchema } from '../src/index.js';

const scratch = scratchFolder();

test.each(builtInRecipes())('%s loads, and its resolved form loads to the same', async (name) => {
  const recipe = await loadRecipe(name);
  expect(recipe.description).toBeTruthy();
  expect(await loadRecipe(JSON.parse(JSON.stringify(recipe)))).toEqual(recipe);
});

test('a file extends a recipe, its paths start from its own folder, and --set wins', async () => {
  mkdirSync(join(scratch, 'own'));
  const path = join(scratch, 'own', 'mine.yaml');
  writeFileSync(path, 'extends: adhominem\nencoder: { wordVectors: words.vec, words: 10 }\n');
  expect(await loadRecipe(path, { set: ['encoder.words=20'] })).toMatchObject({
    name: 'mine',
    encoder: { words: 20, wordSize: 300, wordVectors: join(scratch, 'own', 'words.vec') },
    scorer: { kind: 'bayes' },
  });
});

test('--set reaches into a member', async () => {
  const { members } = await loadRecipe('speech', { set: ['members.1.training.epochs=2'] });
  expect(members[1].training.epochs).toBe(2);
});

test.each([
  ['stylometrc', [], /stylometric/],
  ['stylometric', ['scorer.shrinkge=1'], /shrinkge/],
  ['stylometric', ['scorer.shrinkage=much'], /scorer\.shrinkage/],
  ['stylometric', ['scorer.residualShare=0.9'], /less than 1 with lengthShare/],
  ['stylometric', ['training.epochs=3'], /no effect on the stylometric encoder/],
  ['stylometric', ['scorer.kind=bayes'], /closed form is two-covariance/],
  ['speech', ['scorer.kind=cosine'], /members\.0\.scorer\.kind/],
  ['adhominem', ['encoder.hopLength=99'], /must not exceed windowLength/],
  ['tfidf', ['__proto__.polluted=1'], /__proto__/],
])('%s with %j is refused with the cause', async (name, set, message) => {
  await expect(loadRecipe(name, { set })).rejects.toThrow(message);
});

test('a recipe that extends itself is refused', async () => {
  writeFileSync(join(scratch, 'loop.yaml'), 'extends: loop.yaml\n');
  await expect(loadRecipe(join(scratch, 'loop.yaml'))).rejects.toThrow(/loop\.yaml/);
});

test('the JSON Schema names the settings', () => {
  expect(JSON.stringify(recipeJsonSchema())).toMatch(/"conversationDiscount"/);
});
