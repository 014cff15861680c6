// Resuming a run that another release started, or whose newest checkpoint is damaged.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { loadRecipe } from '../src/index.js';
import { loadCheckpoint, saveCheckpoint } from '../src/neural/checkpoints.js';
import { builtInsDigest, continuedRecipe } from '../src/resume.js';

const NAME = 'adhominem-small';
const recipe = (...set) => loadRecipe(NAME, { set });

test('a setting that the run never had takes its default, and is refused if the user sets it', async () => {
  const asked = await recipe('normalisation=null');
  const recorded = { ...asked, normalisation: undefined, ensemble: undefined };
  const onWarning = vi.fn();
  expect(await continuedRecipe(recorded, asked, undefined, { onWarning })).toEqual(asked);
  expect(onWarning).not.toHaveBeenCalled();
  expect(await continuedRecipe(recorded, { ...asked, ensemble: 2 }, undefined)).toBeUndefined();
});

test.each([
  ['itself', []],
  ['a file that extends it', ['name=mine']],
])('when a built-in recipe has changed, a run of %s goes on as recorded and says so', async (_, named) => {
  const own = [...named, 'optimiser.clipNorm=0.25'];
  const recorded = await recipe(...own, 'training.epochs=77');
  const onWarning = vi.fn();
  expect(await continuedRecipe(recorded, await recipe(...own), 'older', { onWarning })).toEqual(recorded);
  expect(onWarning).toHaveBeenCalledWith(expect.stringContaining('training.epochs was 77'));

  for (const change of ['training.epochs=78', 'optimiser.clipNorm=0.125', 'name=other']) {
    expect(await continuedRecipe(recorded, await recipe(...own, change), 'older')).toBeUndefined();
  }
  // With the same built-in recipes, the user must have dropped a --set.
  expect(await continuedRecipe(recorded, await recipe(...own), builtInsDigest())).toBeUndefined();
});

const folder = scratchFolder();

test('a checkpoint with zeros in it gives way to the one before', async () => {
  const checkpointAt = (step) => ({
    position: { epoch: 0, batch: step, step, sums: {}, environment: '' },
    state: { kernel: { shape: [64], values: new Float32Array(64).fill(step) } },
    bestWeights: {},
  });
  for (const step of [1, 2]) await saveCheckpoint(folder, checkpointAt(step));
  const newest = join(folder, readdirSync(folder).sort()[1]);
  const bytes = readFileSync(newest);
  writeFileSync(newest, bytes.fill(0, bytes.length - 32));
  const onWarning = vi.fn();
  expect(await loadCheckpoint(folder, { onWarning })).toEqual(checkpointAt(1));
  expect(onWarning).toHaveBeenCalledWith(expect.stringContaining(`damaged checkpoint ${newest}`));
});
