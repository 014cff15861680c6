// run.json: what a run was given, where it ran and how it ended.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  InputError,
  checkFormatVersion,
  checkSettings,
  codeOf,
  messageOf,
  writeJsonAtomic,
} from '@parlance/core';
import { z } from 'zod';

const FORMAT = 'parlance-run';
const VERSION = 1;

/** The names inside a run folder. */
export const RUN_FILES = {
  record: 'run.json',
  recipe: 'recipe.yaml',
  metrics: 'metrics.jsonl',
  system: 'system.jsonl',
  mirror: 'mlflow.json',
  checkpoints: 'checkpoints',
  model: 'model',
  lock: '.lock',
  mirrorLock: '.lock-mlflow',
} as const;

/** JSON has no NaN or infinity, so those are stored as their names. */
export const storedNumber: z.ZodType<number> = z.union([
  z.number(),
  z.enum(['NaN', 'Infinity', '-Infinity']).transform(Number),
]);

export function storeNumbers(values: Readonly<Record<string, number>>): Record<string, number | string> {
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, Number.isFinite(value) ? value : String(value)]),
  );
}

const environmentSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).optional());

const recordSchema = z.object({
  id: z.string(),
  /** A sweep or a benchmark is a run too: the parent of the runs inside its folder. */
  kind: z.enum(['train', 'sweep', 'benchmark']),
  name: z.string(),
  status: z.enum(['running', 'paused', 'stopped', 'failed', 'finished']),
  /** The resolved recipe, or the settings of a sweep or benchmark. */
  recipe: z.record(z.string(), z.unknown()),
  seed: z.number().optional(),
  corpusHash: z.string().optional(),
  /** Device, precision and threads, as of the latest start. */
  environment: environmentSchema,
  versions: z.record(z.string(), z.string()),
  /** The commit of the repository in which the run was started. */
  git: z.object({ commit: z.string(), dirty: z.boolean() }).optional(),
  startedAt: z.iso.datetime(),
  endedAt: z.iso.datetime().optional(),
  /** Each later start, with the environment that it replaced. */
  resumes: z.array(z.object({ at: z.iso.datetime(), previousEnvironment: environmentSchema })),
  summary: z.record(z.string(), storedNumber),
  error: z.string().optional(),
  /** Files for MLflow, relative to the folder. */
  artifacts: z.array(z.string()),
  logModel: z.boolean(),
  register: z.string().optional(),
});

/** What run.json holds. */
export type RunRecord = z.output<typeof recordSchema>;
/** `paused` means by `--stop-after-epoch`, and `stopped` by a signal. */
export type RunStatus = RunRecord['status'];

/** A run.json that cannot be read, as a power cut or a full disk may leave it. */
export class DamagedRecordError extends InputError {}

/** For `.catch`: a damaged record counts as none. */
export function unlessDamaged(error: unknown): undefined {
  if (error instanceof DamagedRecordError) return undefined;
  throw error;
}

/** Whether `folder` is a run, a sweep or a benchmark: whether it has a run.json. */
export function hasRecord(folder: string): boolean {
  return existsSync(join(folder, RUN_FILES.record));
}

export async function readRecord(folder: string): Promise<RunRecord> {
  const path = join(folder, RUN_FILES.record);
  let stored: { format?: unknown; version?: unknown } | null;
  try {
    stored = JSON.parse(await readFile(path, 'utf8')) as typeof stored;
  } catch (error) {
    if (error instanceof SyntaxError) throw damaged(`${path} is damaged: ${error.message}`);
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
    throw new InputError(
      `${folder} is not a run: it has no ${RUN_FILES.record}. Name the --out folder of a run.`,
    );
  }
  if (stored?.format !== FORMAT) {
    throw new InputError(`${folder} is not a run: its ${RUN_FILES.record} was not written by Parlance.`);
  }
  checkFormatVersion(path, stored.version, VERSION);
  try {
    return checkSettings(recordSchema, stored, `${path} is damaged`);
  } catch (error) {
    throw damaged(messageOf(error));
  }
}

function damaged(cause: string): DamagedRecordError {
  return new DamagedRecordError(
    `${cause}. To mend it, repeat the run's command (\`train\` with --resume or --force).`,
  );
}

export async function writeRecord(folder: string, record: RunRecord): Promise<void> {
  const stored = { format: FORMAT, version: VERSION, ...record, summary: storeNumbers(record.summary) };
  await writeJsonAtomic(join(folder, RUN_FILES.record), stored);
}
