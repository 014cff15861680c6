// From a name, a file or plain data to a checked recipe.
import { readdirSync, statSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError, checkSettings, readSettingsFile } from '@parlance/core';
import { MAX_MEMBER_DEPTH } from '@parlance/models/internal';
import {
  type Overrides,
  type Settings,
  isSettings,
  merge,
  parseOverrides,
  refuseOversized,
  withValue,
} from './overrides.js';
import { mapPaths } from './paths.js';
import { type Recipe, recipeSchema } from './schema.js';

const BUILT_IN_FOLDER = fileURLToPath(new URL('../../recipes', import.meta.url));
const MAX_FILES = 200;

/** What `loadRecipe` changes in a recipe, and where its paths start. */
export interface RecipeOptions {
  set?: Overrides;
  /** The folder that a relative path in `source` or `set` starts from. A path in a file starts from that file. */
  relativeTo?: string;
}

/** The names of the recipes that ship with Parlance. */
export function builtInRecipes(): string[] {
  const files = readdirSync(BUILT_IN_FOLDER).map((file) => parse(file));
  return files
    .filter(({ ext }) => ext === '.yaml')
    .map(({ name }) => name)
    .sort();
}

/**
 * `source` is a built-in recipe's name, a YAML or JSON file, or a recipe as plain data.
 *
 * @example
 * const recipe = await loadRecipe('stylometric', { set: ['scorer.shrinkage=0.5'] });
 */
export async function loadRecipe(source: string | object, options: RecipeOptions = {}): Promise<Recipe> {
  const { set = [], relativeTo = '.' } = options;
  const label = typeof source === 'string' ? source : 'The recipe';
  const expander = new Expander(label);
  let settings = await expander.expand(source, relativeTo, []);
  for (const [path, value] of parseOverrides(set)) {
    if (path[0] === 'extends') throw new InputError('--set extends: name that recipe itself instead.');
    settings = await expander.expand(withValue(settings, path, value), relativeTo, []);
  }
  const recipe = checkSettings(recipeSchema, settings, label);
  if (nestingOf(recipe) > MAX_MEMBER_DEPTH) {
    throw new InputError(`${label}: members and ensembles may be nested at most ${MAX_MEMBER_DEPTH} deep.`);
  }
  return recipe;
}

function nestingOf({ ensemble, members }: Recipe): number {
  const inner = members?.map((member) => 1 + ('model' in member ? 0 : nestingOf(member))) ?? [0];
  return Number(ensemble > 1) + Math.max(...inner);
}

/** Writes out `extends` and named members, and makes paths absolute. */
class Expander {
  #files = 0;

  constructor(private readonly label: string) {}

  /** `chain` holds the files that led here. */
  async expand(source: unknown, folder: string, chain: readonly string[]): Promise<Settings> {
    if (typeof source === 'string') return this.#expandFile(locate(source, folder), chain);
    const where = chain.at(-1) ?? this.label;
    if (!isSettings(source)) {
      throw new InputError(`${where}: a recipe is a set of keys, such as "encoder: { kind: stylometric }".`);
    }
    refuseOversized(source, where);
    const { extends: parent, ...own } = mapPaths(source, (path) => resolve(folder, path));
    // JSON files point editors to their schema with this key.
    delete own.$schema;
    // A run's recipe.yaml notes which trials the run was given.
    delete own.givenTrials;
    if (parent !== undefined && typeof parent !== 'string') {
      throw new InputError(`${where}: extends: name one built-in recipe or file.`);
    }
    if (Array.isArray(own.members)) {
      const members: Settings[] = [];
      for (const member of own.members) members.push(await this.expand(member, folder, chain));
      own.members = members;
    }
    const base = parent === undefined ? {} : await this.expand(parent, folder, chain);
    return merge(base, own) as Settings;
  }

  async #expandFile(path: string, chain: readonly string[]): Promise<Settings> {
    if (chain.includes(path))
      throw new InputError(`${path} includes itself, through "extends" or "members".`);
    if (++this.#files > MAX_FILES)
      throw new InputError(`${this.label}: a recipe may include at most ${MAX_FILES} files.`);
    const content = await readSettingsFile(path);
    if (!isSettings(content)) {
      throw new InputError(`${path}: a recipe is a set of keys, such as "encoder: { kind: stylometric }".`);
    }
    return this.expand({ name: parse(path).name, ...content }, dirname(path), [...chain, path]);
  }
}

/** A built-in name wins over a file of that name, which `./name` still reaches. */
function locate(source: string, folder: string): string {
  const names = builtInRecipes();
  if (names.includes(source)) return join(BUILT_IN_FOLDER, `${source}.yaml`);
  const path = resolve(folder, source);
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  throw new InputError(`${source} is neither a recipe file nor a built-in recipe (${names.join(', ')}).`);
}
