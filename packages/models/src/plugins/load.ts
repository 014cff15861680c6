// Loads a user's plugin file, JavaScript or TypeScript, and takes a hash of its code.
import { createHash } from 'node:crypto';
import { readFile, realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import * as core from '@parlance/core';
import { InputError, messageOf } from '@parlance/core';
import type { Jiti } from 'jiti';
import * as toolkit from '../plugin.js';

export const PLUGIN_GROUPS = ['encoders', 'losses', 'samplers', 'scorers', 'readers'] as const;
export type PluginGroup = (typeof PLUGIN_GROUPS)[number];

export interface LoadedPlugin<Parts = Partial<Record<PluginGroup, Record<string, unknown>>>> {
  /** As the user gave it. */
  path: string;
  /** The file's default export. */
  parts: Parts;
  /** The file, and those that it imports by a relative path. */
  files: string[];
  /** A SHA-256 of their text. */
  code: string;
}

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"\n]+)['"]/g;

/** Like a module, a plugin is loaded once in a process. Its hash is then always that of the code that runs. */
const loaded = new Map<string, LoadedPlugin>();

export async function loadPlugins<Parts = LoadedPlugin['parts']>(
  paths: readonly string[] = [],
): Promise<LoadedPlugin<Parts>[]> {
  const plugins: LoadedPlugin[] = [];
  for (const path of paths) {
    const plugin = loaded.get(resolve(path)) ?? (await loadPlugin(path));
    loaded.set(resolve(path), plugin);
    plugins.push(plugin);
  }
  return plugins as LoadedPlugin<Parts>[];
}

async function loadPlugin(path: string): Promise<LoadedPlugin> {
  const { createJiti } = await import('jiti');
  // A plugin can then lie outside any project that has Parlance installed.
  const virtualModules = Object.fromEntries(
    ['parlance', '@parlance'].flatMap((name): [string, unknown][] => [
      [`${name}/core`, core],
      [`${name}/models/plugin`, toolkit],
    ]),
  );
  const jiti = createJiti(import.meta.url, { fsCache: false, virtualModules });
  let parts: LoadedPlugin['parts'] | undefined;
  const texts = new Map<string, string>();
  try {
    const file = await realpath(path);
    await readSources(jiti, file, texts);
    parts = await jiti.import(file, { default: true });
  } catch (error) {
    throw new InputError(`The plugin ${path} does not load: ${messageOf(error)}`, { cause: error });
  }
  if (!parts || !PLUGIN_GROUPS.some((group) => parts[group])) {
    throw new InputError(
      `The plugin ${path} needs a default export with any of: ${PLUGIN_GROUPS.join(', ')}.`,
    );
  }
  const code = createHash('sha256')
    .update(JSON.stringify([...texts.values()]))
    .digest('hex');
  return { path, parts, files: [...texts.keys()], code };
}

async function readSources(jiti: Jiti, file: string, texts: Map<string, string>): Promise<void> {
  if (texts.has(file)) return;
  // A checkout on Windows may have other line ends, and is the same code.
  const text = new TextDecoder().decode(await readFile(file)).replaceAll('\r\n', '\n');
  texts.set(file, text);
  for (const [, specifier] of text.matchAll(RELATIVE_IMPORT)) {
    const url = jiti.esmResolve(specifier, { parentURL: pathToFileURL(file), try: true });
    if (url) await readSources(jiti, fileURLToPath(url), texts);
  }
}
