// What the benchmark's scripts share: their options, a scratch folder, and errors as messages.
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError, ParlanceError } from '@parlance/core';
import type { Options } from 'yargs';

export function countOption(value: number, describe: string) {
  const coerce = (given: number): number => {
    if (Number.isInteger(given) && given > 0) return given;
    throw new Error(`"${describe}" must be a whole number above 0.`);
  };
  return { type: 'number', default: value, describe, coerce } as const;
}

export const sharedOptions = {
  corpus: {
    type: 'string',
    describe: 'A corpus, or anything that ingest reads (default: SwDA from PARLANCE_TEST_DATA)',
  },
  python: {
    type: 'string',
    default: process.env.PARLANCE_TEST_PYTHON ?? 'python3',
    describe: 'A Python with tools/requirements-peers.txt',
    coerce: (python: string) => (python.includes('/') ? resolve(python) : python),
  },
  threads: countOption(availableParallelism(), 'Threads on each side'),
} as const satisfies Record<string, Options>;

export const luarOptions = {
  backbone: {
    type: 'string',
    default: 'hf:sentence-transformers/all-MiniLM-L6-v2',
    describe: "LUAR's backbone",
  },
  speakers: countOption(8, 'Speakers in a LUAR batch'),
  tokens: countOption(32, 'Tokens of an utterance in LUAR'),
} as const satisfies Record<string, Options>;

export async function runScript(body: (folder: string) => Promise<void>): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'parlance-bench-'));
  try {
    await body(folder);
  } catch (error) {
    if (!(error instanceof ParlanceError)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = error instanceof InputError ? 2 : 1;
  } finally {
    await rm(folder, { recursive: true });
  }
}
