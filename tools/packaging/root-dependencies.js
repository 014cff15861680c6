// Rewrites the root package's dependencies as the union of the workspaces'. Run it after changing one of those,
// and then `npm install`.
import { writeFileSync } from 'node:fs';
import { readJson, readWorkspaces } from './workspaces.js';

const outside = readWorkspaces()
  .flatMap(({ manifest }) => Object.entries(manifest.dependencies ?? {}))
  .filter(([name]) => !name.startsWith('@parlance/'))
  .sort(([a], [b]) => a.localeCompare(b, 'en'));
const root = { ...readJson('package.json'), dependencies: Object.fromEntries(outside) };
writeFileSync('package.json', `${JSON.stringify(root, null, 2)}\n`);
