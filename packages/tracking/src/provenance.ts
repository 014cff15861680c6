// The facts that every new run records about where it comes from.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { promisify } from 'node:util';
import { PARLANCE_VERSION } from '@parlance/core';
import type { RunRecord } from './record.js';

const GIT_TIMEOUT_MS = 5000;

export async function newRecord(
  folder: string,
  given: Pick<RunRecord, 'kind' | 'recipe'> & Partial<RunRecord>,
): Promise<RunRecord> {
  return {
    id: randomUUID(),
    name: basename(resolve(folder)),
    status: 'running',
    startedAt: new Date().toISOString(),
    environment: {},
    git: await gitState(),
    resumes: [],
    summary: {},
    artifacts: [],
    logModel: false,
    ...given,
    versions: {
      parlance: PARLANCE_VERSION,
      node: process.versions.node,
      platform: `${process.platform}-${process.arch}`,
      ...given.versions,
    },
  };
}

/** Undefined outside a repository, or without git. */
async function gitState(): Promise<RunRecord['git']> {
  const describe = ['describe', '--always', '--abbrev=64', '--dirty', '--exclude=*'];
  try {
    const { stdout } = await promisify(execFile)('git', describe, { timeout: GIT_TIMEOUT_MS });
    const [commit, dirty] = stdout.trim().split('-');
    return { commit, dirty: dirty !== undefined };
  } catch {
    return undefined;
  }
}
