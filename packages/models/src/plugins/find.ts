// Finds a named part among the plugins, and holds a model to the code that it was trained with.
import { InputError, type TaskOptions } from '@parlance/core';
import { z } from 'zod';
import type { StoredPart } from '../parts.js';
import { settingsOf } from '../stored-values.js';
import { type LoadedPlugin, type PluginGroup, loadPlugins } from './load.js';

/** The `kind` of every part that comes from a plugin. */
export const PLUGIN = 'plugin';

export interface PluginOptions extends Pick<TaskOptions, 'onWarning'> {
  /** The files that define the model's own encoder or scorer, if it has one. */
  plugins?: readonly string[];
  /** Accept a plugin whose code is not what the model was trained with. */
  allowChangedPlugin?: boolean;
}

/** How a recipe names something from a plugin. */
export const pluginReferenceShape = {
  name: z.string().regex(/^[\w-]+$/, 'use letters, digits, - and _'),
  settings: z.record(z.string(), z.json()).default({}),
};

/** The first release recorded no hash. */
const storedReferenceSchema = z.object({ ...pluginReferenceShape, code: z.string().optional() });

export interface FoundPart<Part> {
  part: Part;
  plugin: LoadedPlugin<unknown>;
}

/** Of several with that name, the one whose plugin has this `code`, or else the last. */
export function findInPlugins<Part>(
  plugins: readonly LoadedPlugin<Partial<Record<PluginGroup, object>>>[],
  group: PluginGroup,
  name: string,
  code?: string,
): FoundPart<Part> {
  const offering = plugins.filter(({ parts }) => Object.hasOwn(parts[group] ?? {}, name));
  const plugin = offering.find((each) => each.code === code) ?? offering.at(-1);
  if (plugin) return { plugin, part: (plugin.parts[group] as Record<string, Part>)[name] };
  const offered = plugins.flatMap(({ parts }) => Object.keys(parts[group] ?? {}));
  const known = offered.length > 0 ? ` They have: ${offered.join(', ')}.` : '';
  throw new InputError(
    `No plugin has "${name}" among its ${group}. Name its file in the recipe's plugins, or with --plugin.${known}`,
  );
}

/** The plugin's part behind a stored one, and the stored one with that part's own settings. */
export async function findStoredPart<Part>(
  stored: StoredPart,
  group: 'encoders' | 'scorers',
  options: PluginOptions,
): Promise<FoundPart<Part> & { own: StoredPart }> {
  if (!options.plugins?.length) {
    throw new InputError(
      `its ${group.slice(0, -1)} comes from a plugin, and a model holds no code. Name the plugin file with --plugin.`,
    );
  }
  const { name, settings, code } = settingsOf(stored, storedReferenceSchema);
  const found = findInPlugins<Part>(await loadPlugins(options.plugins), group, name, code);
  if (code !== undefined && code !== found.plugin.code) {
    const change = `${found.plugin.path} is not the code that the model was trained with`;
    if (!options.allowChangedPlugin) {
      throw new InputError(
        `${change}, so its answers could be wrong. Restore that version, or train again. If the change cannot alter a result, pass --allow-changed-plugin.`,
      );
    }
    options.onWarning?.(`${change}.`);
  }
  return { ...found, own: { ...stored, kind: name, settings } };
}
