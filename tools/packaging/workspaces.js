// The workspace packages, as the build and the packaging checks see them. Paths are from the repository's root.
import { readFileSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';

export function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}

export function readWorkspaces() {
  return readdirSync('packages', { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({
      name,
      folder: `packages/${name}`,
      manifest: readJson(`packages/${name}/package.json`),
    }));
}

/**
 * Every entry point of every workspace. `path` follows `@parlance/` or `parlance/` in an import, as in
 * `models/plugin`. `types` and `code` are its files in lib/.
 */
export function entryPoints(workspaces) {
  return workspaces.flatMap(({ name, manifest }) =>
    Object.entries(manifest.exports ?? {}).map(([subpath, files]) => ({
      path: posix.join(name, subpath),
      types: `./${posix.join('lib', name, files.types)}`,
      code: `./${posix.join('lib', name, files.default)}`,
    })),
  );
}

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}
