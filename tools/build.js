// Compiles each package's src/ to dist/, file by file, so that lazy imports and relative asset paths hold.
// Then assembles lib/, which is what the root package ships. --no-types skips the declaration files.
import { existsSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { assembleRootPackage } from './packaging/assemble.js';
import { filesIn, readWorkspaces } from './packaging/workspaces.js';

// In a checkout, npx runs `prepare` before every `npx parlance`.
if (
  process.env.npm_command === 'exec' &&
  process.env.npm_lifecycle_event === 'prepare' &&
  existsSync('lib')
) {
  process.exit();
}

const workspaces = readWorkspaces();
const sourcesOf = ({ folder }) => filesIn(`${folder}/src`).filter((file) => file.endsWith('.ts'));

for (const workspace of workspaces) {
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

if (!process.argv.includes('--no-types')) {
  const { emitDeclarations } = await import('./packaging/declarations.js');
  emitDeclarations(workspaces.filter(({ manifest }) => manifest.exports).flatMap(sourcesOf));
}
assembleRootPackage(workspaces);
