// A process id that still answers does not prove that the lock's owner lives.
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { isLocked, tryLock } from '../src/index.js';

const folder = scratchFolder();
const SLOWLY = { timeout: 60_000 };

describe.skipIf(process.platform !== 'linux')('a lock is free', () => {
  test('when another process has been given the id of its owner', async () => {
    const path = join(folder, 'reused');
    const lock = await tryLock(path);
    expect(await isLocked(path)).toBe(true);
    writeFileSync(path, readFileSync(path, 'utf8').replace(`\n${process.pid}\n`, `\n${process.ppid}\n`));
    expect(await isLocked(path)).toBe(false);
    await lock.release();
  });

  test('when its owner was killed and has not been collected', async () => {
    const path = join(folder, 'zombie');
    const script = `await (await import('@parlance/core')).tryLock(process.argv[1]); setTimeout(() => {}, 60_000);`;
    // sleep takes the shell's place as the parent, and never waits for a child.
    const line = '"$@" & exec sleep 120';
    const parent = spawn('sh', [
      '-c',
      line,
      'sh',
      process.execPath,
      '--input-type=module',
      '-e',
      script,
      path,
    ]);
    onTestFinished(() => void parent.kill());
    await vi.waitUntil(() => isLocked(path), SLOWLY);
    const owner = Number(readFileSync(path, 'utf8').split('\n')[1]);
    process.kill(owner, 'SIGKILL');
    await vi.waitFor(async () => expect(await isLocked(path)).toBe(false), SLOWLY);
    expect(process.kill(owner, 0)).toBe(true);
  });
});
