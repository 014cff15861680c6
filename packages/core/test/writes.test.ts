// Writes that are killed, that race, and that cannot be made.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  renameSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { InputError, refuseOverwrite, writeAtomic, writeFileAtomic } from '../src/index.js';
import { Checksum } from '../src/internal.js';

const scratch = scratchFolder();
const fresh = () => mkdtempSync(join(scratch, 'case-'));
const script = (body) => ['--input-type=module', '-e', `import * as core from '@parlance/core'; ${body}`];

test('the checksum is the standard CRC-32, however the bytes are cut', () => {
  const parts = ['1234', new Uint8Array(), Buffer.from('56789'), new Float32Array()];
  expect(String(parts.reduce((checksum, part) => checksum.add(part), new Checksum()))).toBe('crc32:cbf43926');
});

test("a write leaves a live process's temporary file, and clears a killed one's", async () => {
  const folder = fresh();
  const stalled = `await core.writeAtomic(process.argv[1], async (path) => {
    (await import('node:fs')).writeFileSync(path, 'private words');
    console.log('writing');
    await new Promise((done) => setTimeout(done, 60_000));
  });`;
  const child = spawn(process.execPath, [...script(stalled), join(folder, 'calls')]);
  onTestFinished(() => void child.kill());
  await once(child.stdout, 'data');
  await writeFileAtomic(join(folder, 'other'), '');
  const [temporary] = readdirSync(folder).filter((name) => name !== 'other');
  expect(readFileSync(join(folder, temporary), 'utf8')).toBe('private words');
  child.kill('SIGKILL');
  await once(child, 'close');

  writeFileSync(join(folder, `${temporary}.draft`), 'more private words');
  writeFileSync(join(folder, '.other.0a1b2c3d.tmp'), 'left by version 0.1.0');
  // As if it had been killed between the two renames that replace a folder.
  mkdirSync(join(folder, 'model/members'), { recursive: true });
  renameSync(join(folder, 'model'), join(folder, `${temporary.replace('calls', 'model')}.previous`));
  await writeFileAtomic(join(folder, 'other'), '');
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['model', 'model/members', 'other']);
});

test("another machine's temporary file is cleared only after a day", async () => {
  const folder = fresh();
  const [recent, old] = ['.a.000000-1-0a1b2c3d.tmp', '.b.000000-1-0a1b2c3d.tmp'];
  for (const name of [recent, old]) writeFileSync(join(folder, name), '');
  utimesSync(join(folder, old), 0, Date.now() / 1000 - 25 * 3600);
  await writeFileAtomic(join(folder, 'a'), '');
  expect(readdirSync(folder).sort()).toEqual([recent, 'a']);
});

test.each([
  ['file', (path, text) => writeFileSync(path, text), ''],
  ['folder', (path, text) => (mkdirSync(path), writeFileSync(join(path, 'in'), text)), 'in'],
])('a %s that appears during the work is replaced only by force', async (_, make, inner) => {
  for (const force of [false, true]) {
    const folder = fresh();
    const path = join(folder, 'result');
    refuseOverwrite(path, force);
    const writing = writeAtomic(path, async (temporary) => {
      make(temporary, 'ours');
      make(path, 'theirs');
    });
    await (force ? writing : expect(writing).rejects.toThrow('Another process wrote'));
    expect(readFileSync(join(path, inner), 'utf8')).toBe(force ? 'ours' : 'theirs');
    expect(readdirSync(folder)).toEqual(['result']);
  }
});

test('an output that cannot be written is refused before the work, and the check leaves nothing', () => {
  const folder = fresh();
  refuseOverwrite(join(folder, 'new/deep/result'), false);
  expect(readdirSync(folder)).toEqual([]);

  writeFileSync(join(folder, 'file'), '');
  expect(() => refuseOverwrite(join(folder, 'file/result'), false)).toThrow('a part of that path is a file');
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  expect(() => refuseOverwrite(join(folder, 'pipe'), true)).toThrow('a device or a pipe');

  const closed = fresh();
  chmodSync(scratch, 0o755);
  chmodSync(closed, 0o555);
  const user = process.geteuid();
  // Root may write anywhere.
  process.seteuid(user || 65534);
  try {
    const path = join(closed, 'new/result');
    expect(() => refuseOverwrite(path, false)).toThrow(
      expect.objectContaining({
        name: InputError.name,
        message: expect.stringContaining(`${path}: you may not`),
      }),
    );
  } finally {
    process.seteuid(user);
  }
});

test('a write with no room names its path, and an unreadable input keeps its own', async () => {
  const folder = fresh();
  const path = join(folder, 'result');
  const large = `await core.writeAtomic(process.argv[1], (inner) => core.writeFileAtomic(inner, 'x'.repeat(5000))).catch((error) => console.log(error.code, String(error)));`;
  // A limit on the size of files fails a write halfway, as a full disk does.
  const limited = ['-c', 'ulimit -f 1; exec "$@"', 'bash', process.execPath, ...script(large), path];
  expect(String(spawnSync('bash', limited).stdout)).toContain(
    `EFBIG EnvironmentError: Cannot write ${path}: `,
  );
  await expect(writeAtomic(path, () => readFile(join(folder, 'input')))).rejects.toThrow(/^ENOENT.*input/);
  expect(readdirSync(folder)).toEqual([]);
});
