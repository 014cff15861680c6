// Compiles each package's src/ to dist/, file by file, so that lazy imports and relative asset paths hold.
// Then assembles lib/, which is what the root package ships.
// Usage: node tools/build.js [--no-types] [packages/NAME | lib]...    (default: all of them)
import { existsSync, rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { assembleRootPackage } from './packaging/assemble.js';
import { filesIn, readWorkspaces } from './packaging/workspaces.js';

const { values, positionals: named } = parseArgs({
  options: { 'no-types': { type: 'boolean' } },
  allowPositionals: true,
});
const isWanted = (part) => named.length === 0 || named.includes(part);

// In a checkout, npx runs `prepare` before every `npx parlance`.
const isNpx = process.env.npm_command === 'exec' && process.env.npm_lifecycle_event === 'prepare';
// nx and CI set PARLANCE_BUILT once they have built, so that jobs side by side do not delete each other's files.
if ((isNpx || process.env.PARLANCE_BUILT) && named.length === 0 && existsSync('lib')) process.exit();

const workspaces = readWorkspaces();
const unknown = named.find((part) => part !== 'lib' && !workspaces.some(({ folder }) => folder === part));
if (unknown) throw new Error(`${unknown} is neither a package's folder nor lib.`);
const wanted = workspaces.filter(({ folder }) => isWanted(folder));
const sourcesOf = ({ folder }) => filesIn(`${folder}/src`).filter((file) => file.endsWith('.ts'));

for (const workspace of wanted) {
  const { folder } = workspace;
  rmSync(`${folder}/dist`, { recursive: true, force: true });
  await build({
    entryPoints: sourcesOf(workspace).filter((file) => !file.endsWith('.d.ts')),
    outbase: `${folder}/src`,
    outdir: `${folder}/dist`,
    format: 'esm',
    target: 'node20',
  });
  if (existsSync(`${folder}/build.js`)) await import(`../${folder}/build.js`);
}

const libraries = wanted.filter(({ manifest }) => manifest.exports);
if (libraries.length > 0 && !values['no-types']) {
  const { emitDeclarations } = await import('./packaging/declarations.js');
  emitDeclarations(libraries.flatMap(sourcesOf));
}
if (isWanted('lib')) assembleRootPackage(workspaces);
