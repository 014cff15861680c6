// Copies every package into lib/<name>/ and makes their imports of each other relative. Workspaces that are
// installed from a git URL or a tarball cannot find each other by name.
import { copyFileSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { entryPoints, filesIn } from './workspaces.js';

const WORKSPACE_IMPORT = /(\bfrom |\bimport(?:\.meta\.resolve)?\(?\s*)(["'])@parlance\/([\w/-]+)\2/g;

export function assembleRootPackage(workspaces) {
  const codeOf = new Map(entryPoints(workspaces).map(({ path, code }) => [path, code]));
  rmSync('lib', { recursive: true, force: true });
  for (const { name, folder, manifest } of workspaces) {
    // npm packs a licence only from the package's own folder.
    copyFileSync('LICENSE', `${folder}/LICENSE`);
    for (const entry of manifest.files.filter((entry) => existsSync(`${folder}/${entry}`))) {
      cpSync(`${folder}/${entry}`, `lib/${name}/${entry}`, { recursive: true });
    }
    // Packages read their version from here.
    writeFileSync(`lib/${name}/package.json`, JSON.stringify({ type: 'module', version: manifest.version }));
    for (const file of filesIn(`lib/${name}/dist`).filter((file) => /\.(js|ts)$/.test(file))) {
      const code = readFileSync(file, 'utf8').replace(WORKSPACE_IMPORT, (_, keyword, quote, target) => {
        if (!codeOf.has(target))
          throw new Error(`${file} imports @parlance/${target}, which no package exports.`);
        return `${keyword}${quote}./${relative(dirname(file), codeOf.get(target))}${quote}`;
      });
      writeFileSync(file, code);
    }
  }
}
