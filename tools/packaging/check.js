// Installs Parlance as its users would, in empty folders outside the checkout, and uses it.
// Usage: node tools/packaging/check.js [tarball] [git] [workspaces] [nodes]    (default: all)
// The git check installs the last commit, not the working tree.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { entryPoints, filesIn, readWorkspaces } from './workspaces.js';

const NODE_VERSIONS = [20, 22, 24];
const TYPES_ONLY = ['train/plugin'];
const LIGHT_PACKAGES = ['core', 'data', 'eval', 'tracking'];
const INSTALL = ['install', '--no-audit', '--no-fund', '--prefer-offline', '--loglevel=error'];
const FIXTURES = resolve('tools/release/fixtures/0.1.0');
const SAMPLES = ['left.txt', 'right.txt'].map((name) => join(FIXTURES, name));

const checkout = resolve('.');
const scratch = mkdtempSync(join(tmpdir(), 'parlance-packages-'));
const workspaces = readWorkspaces();
const libraries = entryPoints(workspaces).map(({ path }) => path);
const env = { ...process.env, MLFLOW_TRACKING_URI: '' };

function run(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });
}

function newProject(name, ...installArguments) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module", "private": true }');
  run(project, 'npm', ...INSTALL, ...installArguments);
  return project;
}

function pack(...flags) {
  const packed = run(checkout, 'npm', 'pack', '--loglevel=error', '--pack-destination', scratch, ...flags);
  return packed
    .split('\n')
    .filter((line) => line.endsWith('.tgz'))
    .map((name) => join(scratch, name));
}

/** Type-checks a consumer of every library in `names`, then runs it. */
function checkImports(project, prefix, names, lib = 'es2023,dom') {
  const source = `
    import { auc } from '${prefix}/eval';
    ${names.map((name, index) => `import * as library${index} from '${prefix}/${name}';`).join('\n')}
    const area: number = auc([0.9, 0.1], [true, false]);
    // @ts-expect-error: this fails only if the types have arrived.
    export const wrong: string = area;
    const libraries = { ${names.map((name, index) => `'${name}': library${index}`)} };
    const empty = Object.entries(libraries).filter(([, exports]) => Object.keys(exports).length === 0);
    console.log(JSON.stringify({ area, empty: empty.map(([name]) => name) }));`;
  writeFileSync(join(project, 'consumer.ts'), source);
  const types = ['--types', 'node', '--typeRoots', join(checkout, 'node_modules/@types')];
  const compiler = join(checkout, 'node_modules/typescript/bin/tsc');
  run(
    project,
    process.execPath,
    compiler,
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    '--lib',
    lib,
    ...types,
    'consumer.ts',
  );
  const empty = names.filter((name) => TYPES_ONLY.includes(name));
  assert.deepEqual(JSON.parse(run(project, process.execPath, 'consumer.js')), { area: 1, empty });
}

function checkDemo(project) {
  assert.match(run(project, 'npx', 'parlance', 'demo', '--epochs=1', '--out=demo'), /AUC/i);
}

/** Uses the parts that load code or data by path: the shipped model, a TypeScript plugin, both runtimes, the service. */
function checkUse(project, node = process.execPath) {
  const out = mkdtempSync(join(project, 'use-'));
  const parlance = (...args) =>
    JSON.parse(run(project, node, 'node_modules/.bin/parlance', ...args, '--json'));
  const { llr } = parlance('verify', ...SAMPLES);
  assert.equal(typeof llr, 'number');

  const serve = `
    import { readFileSync } from 'node:fs';
    import { startService } from 'parlance/recognition';
    const [left, right] = ${JSON.stringify(SAMPLES)}.map((path) => readFileSync(path, 'utf8'));
    const service = await startService({ model: 'general', port: 0, workers: 1 });
    const request = { method: 'POST', headers: { 'content-type': 'application/json' } };
    const answer = await fetch(service.url + '/compare', { ...request, body: JSON.stringify({ left, right }) });
    console.log(await answer.text());
    await service.close();`;
  writeFileSync(join(out, 'serve.js'), serve);
  const served = JSON.parse(run(project, node, join(out, 'serve.js')));
  assert.ok(
    Math.abs(served.llr - llr) < 1e-9,
    `verify gave ${llr}, and the service ${JSON.stringify(served)}`,
  );

  const example = 'node_modules/parlance/examples/plugin/convolution';
  const [corpus, trained] = [`--corpus=${join(FIXTURES, 'calls.arrow')}`, join(out, 'run')];
  parlance('train', `${example}.yaml`, corpus, '--set=training.epochs=1', `--out=${trained}`);
  parlance(
    'evaluate',
    `--model=${trained}`,
    `--plugin=${example}.ts`,
    corpus,
    '--resamples=10',
    `--out=${out}/report`,
  );
  assert.match(readFileSync(join(out, 'report/report.html'), 'utf8'), /<svg/);
}

/** `installed` is where the models package landed. npm leaves out some names without a word. */
function checkShippedModel(installed) {
  const contentsOf = (folder) =>
    Object.fromEntries(filesIn(folder).map((file) => [relative(folder, file), readFileSync(file)]));
  const shipped = contentsOf(join(installed, 'general'));
  assert.ok(
    isDeepStrictEqual(shipped, contentsOf('packages/models/general')),
    `${installed}/general differs.`,
  );
}

let installedTarball;
const fromTarball = () => (installedTarball ??= newProject('tarball', '--ignore-scripts', ...pack()));

const checks = {
  tarball() {
    const project = fromTarball();
    checkImports(project, 'parlance', libraries);
    assert.match(run(project, 'npx', 'parlance', '--help'), /parlance sweep/);
    checkShippedModel(join(project, 'node_modules/parlance/lib/models'));
    checkUse(project);
    checkDemo(project);
  },

  git() {
    const project = newProject(
      'git',
      `git+${pathToFileURL(checkout)}#${run(checkout, 'git', 'rev-parse', 'HEAD').trim()}`,
    );
    checkImports(project, 'parlance', libraries, 'es2023');
    checkShippedModel(join(project, 'node_modules/parlance/lib/models'));
    checkUse(project);
  },

  workspaces() {
    run(checkout, process.execPath, 'tools/build.js');
    // Nested, so that a package sees only the outside dependencies that it declares, and holds them all.
    const flags = ['--ignore-scripts', '--install-strategy=nested'];
    const project = newProject('workspaces', ...flags, ...pack('--workspaces'));
    const folderOf = (name) => join(project, 'node_modules/@parlance', name);
    const native = LIGHT_PACKAGES.flatMap((name) => filesIn(folderOf(name))).filter((file) =>
      /\.(node|so|dylib|dll)$|binding\.gyp$/.test(file),
    );
    // The one binary that they may have is optional, so all must load without it.
    for (const file of native) {
      assert.match(file, /\/lz4-napi\.[\w-]+\.node$/);
      rmSync(file);
    }
    const imports = libraries.map((path) => `import '@parlance/${path}';`);
    run(project, process.execPath, '--input-type=module', '-e', imports.join(''));
    checkImports(project, '@parlance', LIGHT_PACKAGES);
    checkShippedModel(folderOf('models'));
    assert.equal(run(project, 'npx', 'parlance', '--version').trim(), workspaces[0].manifest.version);
  },

  nodes() {
    const project = fromTarball();
    for (const major of NODE_VERSIONS.filter((major) => !process.versions.node.startsWith(`${major}.`))) {
      const binary = `node-${process.platform}-${process.arch}`;
      const node = join(
        newProject(`node${major}`, '--ignore-scripts', `${binary}@${major}`),
        'node_modules',
        binary,
        'bin/node',
      );
      assert.match(run(project, node, '--version'), new RegExp(`^v${major}\\.`));
      checkUse(project, node);
    }
  },
};

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(checks)) {
    const start = Date.now();
    checks[name]();
    console.log(`ok ${name} (${Math.round((Date.now() - start) / 1000)} s)`);
  }
} catch (error) {
  console.error(error.message, error.stdout ?? '');
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
