// What the packages promise to those who install them. tools/packaging/check.js installs them for real.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { entryPoints, filesIn, readJson, readWorkspaces } from '../../../tools/packaging/workspaces.js';

const root = readJson('package.json');
const workspaces = readWorkspaces();
const libraries = entryPoints(workspaces).map(({ path }) => path);

test('the public exports are as promised, and importing them loads no native code', async () => {
  const script = `
    const exports = {};
    for (const name of ${JSON.stringify(libraries)}) exports[name] = Object.keys(await import('parlance/' + name));
    console.log(JSON.stringify({ exports, loaded: process.report.getReport().sharedObjects }));`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' });
  const { exports, loaded } = JSON.parse(printed);
  expect(loaded.filter((path) => /\.node$|tensorflow|onnx/.test(path))).toEqual([]);
  const lines = libraries.flatMap((name) => exports[name].map((key) => `${name} ${key}\n`));
  await expect(lines.join('')).toMatchFileSnapshot('public-exports.txt');
});

test("the root package has the workspaces' version, exports and dependencies", () => {
  expect(new Set(workspaces.map(({ manifest }) => manifest.version))).toEqual(new Set([root.version]));
  expect(Object.keys(root.exports)).toEqual([...libraries.map((name) => `./${name}`), './package.json']);
  const pinned = ({ dependencies }) => Object.entries(dependencies).map((entry) => entry.join('@'));
  const outside = workspaces
    .flatMap(({ manifest }) => pinned(manifest))
    .filter((id) => !id.startsWith('@parlance/'));
  expect(new Set(pinned(root))).toEqual(new Set(outside));
});

// In a checkout, hoisting hides a missing dependency.
test.each(workspaces)('$name declares what it imports', ({ folder, manifest }) => {
  const files = filesIn(`${folder}/dist`).filter((file) => file.endsWith('.js'));
  const code = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  const imports = code.matchAll(
    /(?:^(?:import .*|export .*|\} )from |\bimport\()"(?!\.|node:)((?:@[^/"]+\/)?[^/"]+)/gm,
  );
  const names = new Set([...imports].map((match) => match[1]));
  expect(names.size).toBeGreaterThan(0);
  expect([...names].filter((name) => !(name in manifest.dependencies))).toEqual([]);
});
