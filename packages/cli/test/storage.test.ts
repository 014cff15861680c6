// Damaged files, and writes that are killed, that race or that cannot be made, through the real CLI.
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FIXTURES } from '../../../tools/release/fixtures.js';
import { cliJson, runCli, scratchFolder, startCli } from '../../../tools/testing/index.js';

const scratch = scratchFolder();
const made = mkdtempSync(join(scratch, 'made-'));
const train = ['train', 'tfidf', '--corpus=calls.arrow', '--out=run'];
const inputs = ['--model=run', '--corpus=calls.arrow'];
const samples = ['left.txt', 'right.txt'].map((name) => join(FIXTURES, name));

// The released fixtures have no checksums, so these are made afresh.
beforeAll(async () => {
  await cliJson(['ingest', join(FIXTURES, 'calls.arrow'), '--out=calls.arrow'], { cwd: made });
  await cliJson(train, { cwd: made });
  await cliJson(['enrol', ...inputs, '--out=people.arrow'], { cwd: made });
});

function copy() {
  const cwd = mkdtempSync(join(scratch, 'case-'));
  cpSync(made, cwd, { recursive: true });
  return cwd;
}

test.each([
  ['calls.arrow', ['embed', ...inputs, '--out=vectors.arrow']],
  ['run/model/weights.safetensors', ['verify', '--model=run', ...samples]],
  [
    'people.arrow',
    ['identify', '--model=run', '--gallery=people.arrow', '--queries=calls.arrow', '--out=a.csv'],
  ],
])('zeros in %s are refused', async (file, args) => {
  const cwd = copy();
  const bytes = readFileSync(join(cwd, file));
  writeFileSync(join(cwd, file), bytes.fill(0, bytes.length >> 1, Math.floor(bytes.length * 0.75)));
  expect(await runCli(args, { cwd })).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(`${file} is damaged: it does not match its checksum`),
  });
  expect(readdirSync(cwd)).toEqual(readdirSync(made));
});

test.each(['--resume', '--force'])('an empty run.json does not block %s', async (flag) => {
  const cwd = copy();
  writeFileSync(join(cwd, 'run/run.json'), '');
  await cliJson([...train, flag], { cwd });
  expect(JSON.parse(readFileSync(join(cwd, 'run/run.json'), 'utf8')).status).toBe('finished');
  const weightsIn = (folder) => readFileSync(join(folder, 'run/model/weights.safetensors'));
  expect(weightsIn(cwd).equals(weightsIn(made))).toBe(true);
});

test.each([
  ['evaluate', ...inputs],
  ['score', ...inputs, `--trials=${FIXTURES}/trials.csv`],
  ['calibrate', ...inputs],
  ['enrol', ...inputs],
  ['link', ...inputs],
  train.slice(0, -1),
])('%s refuses an output that cannot be written, before it opens the model', async (...args) => {
  const cwd = copy();
  writeFileSync(join(cwd, 'run/model/weights.safetensors'), '');
  expect(await runCli([...args, '--out=calls.arrow/out'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(
      /^error: Cannot write calls.arrow\/out.*a part of that path is a file.*\n$/,
    ),
  });
});

describe('an ingest that is halfway through its write', () => {
  // Blocks the process, once its hidden file has contents, until its input is closed.
  const PAUSE = `
    import { readFileSync, statSync, watch, writeSync } from 'node:fs';
    const watcher = watch('.', (_, name) => {
      if (!name.startsWith('.new.arrow') || !statSync(name, { throwIfNoEntry: false })?.size) return;
      watcher.close();
      writeSync(1, 'paused');
      readFileSync(0);
    }).unref();`;
  const ingest = (file) => ['ingest', join(FIXTURES, file), '--out=new.arrow'];

  async function pausedIngest() {
    const cwd = mkdtempSync(join(scratch, 'case-'));
    const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(PAUSE)}` };
    const { child, result } = startCli(ingest('calls.arrow'), { cwd, env });
    onTestFinished(() => void child.kill('SIGKILL'));
    expect(String(await once(child.stdout, 'data'))).toBe('paused');
    return { cwd, child, result };
  }

  test('and is killed leaves no text behind once it is run again', async () => {
    const { cwd, child, result } = await pausedIngest();
    child.kill('SIGKILL');
    await result;
    expect(readdirSync(cwd)[0]).toMatch(/^\.new\.arrow.*\.tmp/);
    await cliJson(ingest('calls.arrow'), { cwd });
    expect(readdirSync(cwd)).toEqual(['new.arrow']);
  });

  test('fails if another finishes first, whose result stays', async () => {
    const { cwd, child, result } = await pausedIngest();
    await cliJson(ingest('hosted.arrow'), { cwd });
    const winner = readFileSync(join(cwd, 'new.arrow'));
    child.stdin.end();
    expect(await result).toMatchObject({ code: 2, stderr: expect.stringContaining('Another process wrote') });
    expect(readdirSync(cwd)).toEqual(['new.arrow']);
    expect(readFileSync(join(cwd, 'new.arrow')).equals(winner)).toBe(true);
  });
});
