// A user's own encoders, losses and samplers, each from one file that the recipe's `plugins` names.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, messageOf } from '@parlance/core';
import type { Corpus, Sampler } from '@parlance/data';
import type { Weights } from '@parlance/engine';
import { z } from 'zod';
import type { Loss, LossContext } from './losses/loss.js';
import type { Architecture, NetworkContext } from './network.js';

type Settings = Record<string, unknown>;

export interface EncoderPlugin {
  /** The first weights, and any text files (such as a vocabulary) that the model folder should keep. */
  initialise(
    settings: Settings,
    context: NetworkContext,
  ): Promise<{ weights: Weights; files?: Record<string, string> }>;
  /** Called for training, and again whenever the model is loaded. */
  architecture(settings: Settings, files: Record<string, string>): Architecture;
}

/** A plugin file's default export. */
export interface Plugin {
  encoders?: Record<string, EncoderPlugin>;
  losses?: Record<string, (settings: Settings, context: LossContext) => Loss>;
  samplers?: Record<string, (corpus: Corpus, rows: number[], settings: Settings, seed: number) => Sampler>;
}

/** How a recipe names something from a plugin. */
export const pluginReferenceShape = {
  name: z.string().regex(/^[\w-]+$/, 'use letters, digits, - and _'),
  settings: z.record(z.string(), z.json()).default({}),
};

export async function loadPlugins(paths: readonly string[]): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const path of paths) {
    const module = (await import(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
      throw new InputError(`The plugin ${path} does not load: ${messageOf(error)}`, { cause: error });
    })) as { default?: Plugin };
    if (!(module.default?.encoders ?? module.default?.losses ?? module.default?.samplers)) {
      throw new InputError(`The plugin ${path} needs a default export with encoders, losses or samplers.`);
    }
    plugins.push(module.default);
  }
  return plugins;
}

export function findInPlugins<Group extends keyof Plugin>(
  plugins: readonly Plugin[],
  group: Group,
  name: string,
): NonNullable<Plugin[Group]>[string] {
  const offered = new Map(plugins.flatMap((plugin) => Object.entries(plugin[group] ?? {})));
  if (offered.has(name)) return offered.get(name) as NonNullable<Plugin[Group]>[string];
  const known = offered.size > 0 ? `They have: ${[...offered.keys()].join(', ')}.` : '';
  throw new InputError(
    `No plugin has "${name}" among its ${group}. Name its file in the recipe's plugins, or with --plugin. ${known}`.trim(),
  );
}
