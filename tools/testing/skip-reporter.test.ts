import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import config from '../../vitest.config.js';
import { scratchFolder } from './index.js';

const folder = scratchFolder();
const TESTS = `const [PYTHON, TEST_DATA, moon] = ['', '', 'full'];
describe.skipIf(!PYTHON)('peers', () => {
  test('one', () => {});
  test.skipIf(!TEST_DATA)('two', () => {});
});
describe.skipIf(PYTHON)('corpora', () => {
  test('invented', () => {});
  test.skipIf(!TEST_DATA).each([
    [1],
    [2],
  ])('real', () => {});
});
test.runIf(moon.startsWith('new'))('at night', () => {});
test('late', ({ skip }) => skip('It is late'));
describe('broken', () => {
  beforeAll(() => Promise.reject(new Error()));
  test('never', () => {});
});`;

test('a run ends with each skipped test under its reason', () => {
  const ours = config.test!;
  const settings = {
    globals: true,
    reporters: ours.reporters,
    includeTaskLocation: ours.includeTaskLocation,
  };
  writeFileSync(join(folder, 'vitest.config.mjs'), `export default ${JSON.stringify({ test: settings })}`);
  writeFileSync(join(folder, 'a.test.js'), TESTS);
  const vitest = [resolve('node_modules/vitest/vitest.mjs'), 'run'];
  const { stdout } = spawnSync(process.execPath, vitest, { cwd: folder, encoding: 'utf8' });
  expect(stdout.slice(stdout.indexOf('Skipped. ')).trim().split('\n')).toEqual([
    expect.stringContaining('Skipped. PARLANCE_TEST_PYTHON'),
    '  a.test.js: peers (2 tests)',
    expect.stringContaining('Skipped. PARLANCE_TEST_DATA'),
    '  a.test.js: real (2 tests)',
    "Skipped. The test says runIf(moon.startsWith('new')):",
    '  a.test.js: at night',
    'Skipped. It is late:',
    '  a.test.js: late',
    'Skipped. The set-up failed:',
    '  a.test.js: broken',
  ]);
});
