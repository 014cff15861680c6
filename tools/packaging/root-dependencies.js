// Rewrites the root package's dependencies and exports as the union of the workspaces'. Run it after changing one
// of those, and then `npm install`.
import { writeFileSync } from 'node:fs';
import { entryPoints, readJson, readWorkspaces } from './workspaces.js';

const workspaces = readWorkspaces();
const outside = workspaces
  .flatMap(({ manifest }) => Object.entries(manifest.dependencies ?? {}))
  .filter(([name]) => !name.startsWith('@parlance/'))
  .sort(([a], [b]) => a.localeCompare(b, 'en'));
const entries = entryPoints(workspaces).map(({ path, types, code }) => [
  `./${path}`,
  { types, default: code },
]);
const root = {
  ...readJson('package.json'),
  exports: { ...Object.fromEntries(entries), './package.json': './package.json' },
  dependencies: Object.fromEntries(outside),
};
writeFileSync('package.json', `${JSON.stringify(root, null, 2)}\n`);
