// Starts the other workers as processes of this machine.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { range } from '@parlance/core';
import { type Place, variablesOf } from './place.js';

/** Returns the way to end them. `onEnd` hears of each one that ends by itself, and how. */
export function startLocalWorkers(
  [program, ...args]: readonly string[],
  place: Place,
  onEnd: (rank: number, how: string) => void,
): () => Promise<void> {
  const children = range(place.size - 1).map((index): ChildProcess => {
    const rank = index + 1;
    const env = { ...process.env, ...variablesOf({ ...place, rank }) };
    // They share stderr, so that they can still say why they stop if the first worker is killed.
    return spawn(program, args, { env, stdio: ['ignore', 'ignore', 'inherit'] })
      .on('error', (error) => onEnd(rank, `could not be started (${error.message})`))
      .on('exit', (code, signal) =>
        onEnd(rank, signal ? `was ended by ${signal}` : `exited with code ${code}`),
      );
  });
  // They hold nothing that needs saving.
  return async () => {
    await Promise.all(
      children.filter((child) => child.pid && child.kill('SIGKILL')).map((child) => once(child, 'exit')),
    );
  };
}
