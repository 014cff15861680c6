import { builtInRecipes, loadRecipe, recipeJsonSchema } from '@parlance/train';
import { stringify } from 'yaml';
import type { ArgumentsOf, CommandResult } from '../command.js';
import type { recipesSpec } from '../specs/training.js';
import { formatTable } from '../table.js';

export async function run(args: ArgumentsOf<typeof recipesSpec>): Promise<CommandResult> {
  if (args.schema) {
    const schema = recipeJsonSchema();
    return { json: schema, text: JSON.stringify(schema, null, 2) };
  }
  if (args.recipe) {
    const recipe = await loadRecipe(args.recipe, { set: args.set });
    return { json: recipe, text: stringify(recipe, { aliasDuplicateObjects: false }).trimEnd() };
  }
  const recipes = await Promise.all(builtInRecipes().map((name) => loadRecipe(name)));
  return {
    json: recipes.map(({ name, description }) => ({ name, description })),
    text: formatTable(
      ['Recipe', 'What it is'],
      recipes.map(({ name, description = '' }) => [name, description]),
    ),
  };
}
