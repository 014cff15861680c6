// Checkpoints: one safetensors file with the weights, the optimiser's state, the best weights so far and the
// position in training. Batches and dropout masks follow from the seed and that position, so this is all of it.
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import {
  EnvironmentError,
  InputError,
  type TaskOptions,
  checkFormatVersion,
  messageOf,
  writeFileAtomic,
} from '@parlance/core';
import type { Weights } from '@parlance/engine';
import { encodeSafetensors, readSafetensors } from '@parlance/models/internal';
import { ownedBy, prefixed } from './objective.js';

const FORMAT_VERSION = 1;
const NAME = /^checkpoint-(\d+)\.safetensors$/;
/** The one before the newest is kept in case the newest is damaged. */
const KEPT = 2;

export interface Position {
  /** Finished epochs, finished batches of the next epoch, and finished steps in all. */
  epoch: number;
  batch: number;
  step: number;
  /** The sums of this epoch's step results. */
  sums: Record<string, number>;
  best?: { epoch: number; metrics: Record<string, number> };
  /** What the bits depend on besides the seed. */
  environment: string;
  /** Of the sampler when the run began. Absent means 1. */
  samplerVersion?: number;
}

export interface Checkpoint {
  position: Position;
  state: Weights;
  /** Empty before the first evaluation. */
  bestWeights: Weights;
}

/** Newest first. */
async function listCheckpoints(folder: string): Promise<{ path: string; number: number }[]> {
  await mkdir(folder, { recursive: true });
  return (await readdir(folder))
    .filter((name) => NAME.test(name))
    .map((name) => ({ path: join(folder, name), number: Number(NAME.exec(name)?.[1]) }))
    .sort((a, b) => b.number - a.number);
}

export async function saveCheckpoint(
  folder: string,
  { position, state, bestWeights }: Checkpoint,
): Promise<void> {
  const earlier = await listCheckpoints(folder);
  const path = join(
    folder,
    `checkpoint-${String((earlier.at(0)?.number ?? 0) + 1).padStart(6, '0')}.safetensors`,
  );
  const weights = { ...prefixed('state', state), ...prefixed('best', bestWeights) };
  const bytes = encodeSafetensors(weights, {
    version: String(FORMAT_VERSION),
    position: JSON.stringify(position),
  });
  await writeFileAtomic(path, bytes).catch((error: unknown) => {
    throw new EnvironmentError(`${messageOf(error)} Earlier checkpoints are intact: go on with --resume.`, {
      cause: error,
    });
  });
  for (const old of earlier.slice(KEPT - 1)) await rm(old.path);
}

/** The newest checkpoint that matches its checksum. The caller must hold the run's lock. */
export async function loadCheckpoint(folder: string, options: TaskOptions): Promise<Checkpoint | undefined> {
  const checkpoints = await listCheckpoints(folder);
  for (const name of await readdir(folder)) if (name.endsWith('.tmp')) await rm(join(folder, name)); // Left by a kill.
  for (const { path } of checkpoints) {
    const file = await readSafetensors(path).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      options.onWarning?.(`Passing over the damaged checkpoint ${path}.`);
    });
    if (!file) {
      await rm(path); // Or it would count as one of those kept.
      continue;
    }
    checkFormatVersion(path, Number(file.metadata.version), FORMAT_VERSION);
    const position = JSON.parse(file.metadata.position) as Position;
    return { position, state: ownedBy('state', file.weights), bestWeights: ownedBy('best', file.weights) };
  }
  return undefined;
}
