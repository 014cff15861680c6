// Compiles each package's src/ to dist/, file by file, so that lazy imports and relative asset paths hold.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

for (const name of readdirSync('packages')) {
  const folder = `packages/${name}`;
  const sources = readdirSync(`${folder}/src`, { recursive: true })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
    .map((file) => `${folder}/src/${file}`);
  rmSync(`${folder}/dist`, { recursive: true, force: true });
  await build({
    entryPoints: sources,
    outbase: `${folder}/src`,
    outdir: `${folder}/dist`,
    format: 'esm',
    target: 'node20',
  });
  if (existsSync(`${folder}/build.js`)) await import(`../${folder}/build.js`);
}
