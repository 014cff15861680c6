// Keeps a run from resuming with other plugin code, which would leave a model that neither version describes.
import { existsSync } from 'node:fs';
import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, writeFileAtomic } from '@parlance/core';
import { loadPlugins } from '@parlance/models/internal';

const RECORD = 'plugins.sha256';

/** Records the plugins' hashes beside the checkpoints, one a line. */
export async function refuseChangedPlugins(
  paths: readonly string[] | undefined,
  { checkpointFolder, allowChangedPlugin }: { checkpointFolder?: string; allowChangedPlugin?: boolean },
): Promise<void> {
  const plugins = await loadPlugins(paths);
  if (plugins.length === 0 || checkpointFolder === undefined) return;
  const path = join(checkpointFolder, RECORD);
  const hasBegun =
    existsSync(path) && (await readdir(checkpointFolder)).some((name) => name.endsWith('.safetensors'));
  if (hasBegun && !allowChangedPlugin) {
    const recorded = await readFile(path, 'utf8');
    const changed = plugins.find(({ code }) => !recorded.includes(code));
    if (changed) {
      throw new InputError(
        `${changed.path} has changed since this run began. Restore it, or start a new run. If the change cannot alter a result, pass --allow-changed-plugin.`,
      );
    }
  }
  await writeFileAtomic(path, plugins.map(({ code }) => `${code}\n`).join(''));
}
