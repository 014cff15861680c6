// Whether a process on this machine still runs.
import { readFile } from 'node:fs/promises';
import { codeOf } from './errors.js';

/** `birth` is what `birthOf` gave while the process ran. It tells the process from a later one with its id. */
export async function isDead(pid: number, birth = ''): Promise<boolean> {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
  // A killed process keeps its id until its parent collects it.
  const current = await birthOf(pid);
  return current === 'dead' || (Boolean(birth && current) && current !== birth);
}

/** When a process started, in ticks since boot, or "dead" for a zombie. Empty where /proc does not say. */
export async function birthOf(pid: number): Promise<string> {
  const line = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
  // From field 3 of proc_pid_stat(5) on. Field 2, the name, may hold spaces.
  const fields = line.slice(line.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? 'dead' : (fields[19] ?? '');
}
