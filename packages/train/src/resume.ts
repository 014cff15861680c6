// Lets a run outlive an upgrade of Parlance, which may add settings and change defaults and built-in recipes.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError, type TaskOptions } from '@parlance/core';
import { describeChanges, flattenSettings, isRunFolder, readRun } from '@parlance/tracking';
import { builtInRecipes, loadRecipe } from './recipes/load.js';
import type { Recipe } from './recipes/schema.js';

const CHANGES_SHOWN = 3;

/** Names this release's built-in recipes. A run records it, to know later whether they have changed. */
export function builtInsDigest(): string {
  const hash = createHash('sha256');
  for (const name of builtInRecipes())
    hash.update(readFileSync(new URL(`../recipes/${name}.yaml`, import.meta.url)));
  return hash.digest('hex').slice(0, 12);
}

/**
 * The recorded recipe with today's defaults for the settings that it never had, if that is what `asked` stands for.
 * Undefined if the user has changed a setting. `digest` is the `builtInsDigest` that was recorded with it, if any.
 */
export async function continuedRecipe(
  recorded: object,
  asked: object,
  digest: string | undefined,
  { onWarning }: TaskOptions = {},
): Promise<Recipe | undefined> {
  const completed = await loadRecipe(recorded).catch(undefinedIfRefused);
  if (!completed) return undefined;
  const changes = describeChanges(completed, asked);
  if (changes.length === 0) return completed;
  if (digest === builtInsDigest() || !(await differsAsBuiltInDoes(completed, asked))) return undefined;
  const more = changes.length > CHANGES_SHOWN ? '; and more' : '';
  onWarning?.(
    `The built-in settings of ${completed.name} have changed since this started (${changes.slice(0, CHANGES_SHOWN).join('; ')}${more}). ` +
      'It goes on with the recipe that it recorded.',
  );
  return completed;
}

/** The recipe to train when resuming the run in `folder`, and the one that `openRun` must find there. */
export async function recipeToResume(
  folder: string,
  asked: Recipe,
  options: TaskOptions,
): Promise<{ recipe: Recipe; recorded: object }> {
  // openRun deals with a damaged record, and with a folder that holds something else.
  const run = isRunFolder(folder) ? await readRun(folder).catch(undefinedIfRefused) : undefined;
  if (run?.kind !== 'train') return { recipe: asked, recorded: asked };
  const recorded = { ...run.recipe, givenTrials: undefined };
  const recipe = await continuedRecipe(recorded, asked, run.versions.recipes, options);
  if (recipe) return { recipe, recorded };
  const changes = describeChanges((await loadRecipe(recorded).catch(undefinedIfRefused)) ?? recorded, asked);
  throw new InputError(
    `Cannot resume ${folder}: ${changes.join('; ')}. Undo the change, name ${join(folder, 'recipe.yaml')} as the recipe, ` +
      'or start a new run with another --out.',
  );
}

/** Whether `asked` has the value of one built-in recipe wherever it differs: then the user chose none of those. */
async function differsAsBuiltInDoes(recorded: Recipe, asked: object): Promise<boolean> {
  const [before, now] = [flattenSettings(recorded), flattenSettings(asked)];
  const changed = [...new Set([...before.keys(), ...now.keys()])].filter(
    (key) => !isDeepStrictEqual(before.get(key), now.get(key)),
  );
  if (changed.includes('name')) return false;
  // A file's recipe may extend any of them.
  const names = builtInRecipes().includes(recorded.name) ? [recorded.name] : builtInRecipes();
  for (const name of names) {
    const builtIn = flattenSettings(await loadRecipe(name));
    if (changed.every((key) => isDeepStrictEqual(builtIn.get(key), now.get(key)))) return true;
  }
  return false;
}

function undefinedIfRefused(error: unknown): undefined {
  if (error instanceof InputError) return undefined;
  throw error;
}
