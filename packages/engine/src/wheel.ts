// Unpacks Python wheels for the shared libraries in them. It goes through pip, and so follows the user's mirror settings.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { EnvironmentError, type TaskOptions, codeOf, messageOf } from '@parlance/core';

export interface Wheel {
  /** As pip takes it, such as `tensorflow-cpu==2.21.0`. */
  requirement: string;
  /** For messages. */
  name: string;
  withDependencies?: boolean;
  /** What to do on a machine with no network. */
  remedy: string;
}

export async function unpackWheel(
  wheel: Wheel,
  target: string,
  { signal, onProgress }: TaskOptions,
): Promise<void> {
  const pip = [
    ...['-m', 'pip', 'install', '--quiet', '--no-compile', '--target', target],
    // The libraries are the same in every Python's wheel, so the user's own version does not matter. Older pips
    // still hold a wheel to the Python that runs them, unless told not to.
    ...['--python-version', '3.12', '--only-binary', ':all:', '--ignore-requires-python'],
    ...(wheel.withDependencies ? [] : ['--no-deps']),
    wheel.requirement,
  ];
  let seconds = 0;
  const ticker = setInterval(
    () => onProgress?.({ task: `downloading ${wheel.name}`, done: ++seconds, detail: 'seconds' }),
    1000,
  );
  try {
    await promisify(execFile)('python3', pip, { signal });
  } catch (error) {
    signal?.throwIfAborted();
    const cause =
      codeOf(error) === 'ENOENT' ? 'python3 with pip is needed to unpack it.' : messageOf(error).trim();
    throw new EnvironmentError(`${wheel.name} could not be installed: ${cause}\n${wheel.remedy}`);
  } finally {
    clearInterval(ticker);
  }
}
