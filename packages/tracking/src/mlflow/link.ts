// mlflow.json: which run on which server mirrors a folder, and how much of the folder it has.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeJsonAtomic } from '@parlance/core';
import type { MlflowSettings } from '@parlance/core/mlflow';
import { z } from 'zod';
import { RUN_FILES } from '../record.js';

const linkSchema = z.object({
  version: z.literal(1),
  /** The id in run.json. */
  recordId: z.string(),
  server: z.string(),
  experimentId: z.string(),
  runId: z.string(),
  /** Bytes of each log that the server has confirmed. */
  sentBytes: z.object({ metrics: z.number(), system: z.number() }),
  /** Hashes of the record as of the last params and tags, and as of the last files and status. */
  described: z.string().optional(),
  completed: z.string().optional(),
  modelVersion: z.string().optional(),
});

export type MlflowLink = z.output<typeof linkSchema>;

/** The file only saves work. Without it the run is found by its tag, and sending again adds nothing. */
export async function readLink(folder: string): Promise<MlflowLink | undefined> {
  try {
    return linkSchema.parse(JSON.parse(await readFile(join(folder, RUN_FILES.mirror), 'utf8')));
  } catch {
    return undefined;
  }
}

export async function writeLink(folder: string, link: MlflowLink): Promise<void> {
  await writeJsonAtomic(join(folder, RUN_FILES.mirror), link);
}

export function pageOf(
  { experimentId, runId }: Pick<MlflowLink, 'experimentId' | 'runId'>,
  { server, workspace }: MlflowSettings,
): string {
  const query = workspace ? `?workspace=${encodeURIComponent(workspace)}` : '';
  return `${server}/#/experiments/${experimentId}/runs/${runId}${query}`;
}
