// How a recipe names a loss, a sampler or a scorer: a built-in one by its kind, and a plugin's by its name.
import { checkSettings } from '@parlance/core';
import {
  type FoundPart,
  type LoadedPlugin,
  PLUGIN,
  findInPlugins,
  pluginReferenceShape,
} from '@parlance/models/internal';
import { z } from 'zod';

export type Plugins = readonly LoadedPlugin[];

export const pluginPartSchema = z.strictObject({ kind: z.literal(PLUGIN), ...pluginReferenceShape });
export type PluginReference = Omit<z.output<typeof pluginPartSchema>, 'kind'>;

/** The schemas of a registry's parts, as `z.discriminatedUnion` takes them. */
export function schemasOf<Part extends { settings: z.ZodType }>(
  registry: Record<string, Part>,
): [Part['settings'], ...Part['settings'][]] {
  const [first, ...rest] = Object.values(registry).map(({ settings }) => settings);
  return [first, ...rest];
}

/** A plugin's part, and the recipe's settings for it, checked by the part's own schema if it has one. */
export function pluginPart<Part extends { settings?: z.ZodType }>(
  plugins: Plugins,
  group: Parameters<typeof findInPlugins>[1],
  { name, settings }: PluginReference,
): FoundPart<Part> & { settings: Record<string, unknown> } {
  const found = findInPlugins<Part>(plugins, group, name);
  const schema = found.part.settings;
  const checked = schema ? checkSettings(schema, settings, `The settings of ${name}`) : settings;
  return { ...found, settings: checked as Record<string, unknown> };
}

/** Gives a loss or a sampler the schema of its settings, and any other `traits` that training should know of. */
export function withSettings<Schema extends z.ZodType, Create extends (...args: never[]) => unknown, Traits>(
  settings: Schema,
  create: Create,
  traits?: Traits,
): Create & Traits & { settings: Schema } {
  return Object.assign(((...args) => create(...args)) as Create, traits, { settings });
}
