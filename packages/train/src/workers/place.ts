// Which worker this process is and where the first one listens, as its launcher's environment tells it.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { InputError } from '@parlance/core';

export const MAX_WORKERS = 1024;
export const LOOPBACK = '127.0.0.1';

/** A job step's port lies below those that Linux gives to outgoing connections. */
const SLURM_PORTS = { first: 20_000, count: 12_000, forEachJob: 8 };

export interface Place {
  rank: number;
  size: number;
  leader: { host: string; port: number };
  /** A process that gives another key does not belong to this run. */
  key: string;
  launcher: 'parlance' | 'slurm' | 'other';
}

type Variables = NodeJS.ProcessEnv;

/** Undefined unless a launcher has started this process as one of several. */
export async function launchedPlace(env: Variables = process.env): Promise<Place | undefined> {
  const place = env.PARLANCE_RANK ? statedPlace(env) : await slurmPlace(env);
  return place && place.size > 1 ? place : undefined;
}

/** The variables that `launchedPlace` reads back. */
export function variablesOf({ rank, size, leader, key }: Place): Variables {
  return {
    PARLANCE_RANK: String(rank),
    PARLANCE_WORKERS: String(size),
    PARLANCE_LEADER: `${leader.host}:${leader.port}`,
    PARLANCE_WORKER_KEY: key,
  };
}

function statedPlace(env: Variables): Place {
  const size = wholeNumber(env, 'PARLANCE_WORKERS', 1, MAX_WORKERS);
  const rank = wholeNumber(env, 'PARLANCE_RANK', 0, size - 1);
  return { rank, size, leader: statedLeader(env), key: env.PARLANCE_WORKER_KEY ?? '', launcher: 'other' };
}

function statedLeader({ PARLANCE_LEADER: given = '' }: Variables): Place['leader'] {
  const [, host, port] = /^([^:]+):(\d+)$/.exec(given) ?? [];
  if (Number(port) >= 1 && Number(port) < 2 ** 16) return { host, port: Number(port) };
  throw new InputError(
    `PARLANCE_LEADER must be worker 0's host and a free port, such as node1:29500, not "${given}".`,
  );
}

/** A batch script has SLURM_NTASKS and SLURM_PROCID too, but only a task that `srun` started has a step's nodes. */
async function slurmPlace(env: Variables): Promise<Place | undefined> {
  if (!env.SLURM_STEP_NODELIST) return undefined;
  const size = wholeNumber(
    env,
    env.SLURM_STEP_NUM_TASKS ? 'SLURM_STEP_NUM_TASKS' : 'SLURM_NTASKS',
    1,
    MAX_WORKERS,
  );
  if (size === 1) return undefined;
  const [job, step] = [env.SLURM_JOB_ID, env.SLURM_STEP_ID].map((id) => Number(id) || 0);
  const leader = env.PARLANCE_LEADER
    ? statedLeader(env)
    : {
        host:
          env.SLURM_STEP_NUM_NODES === '1' ? LOOPBACK : await nodeAddress(firstNode(env.SLURM_STEP_NODELIST)),
        port: SLURM_PORTS.first + ((job * SLURM_PORTS.forEachJob + step) % SLURM_PORTS.count),
      };
  const key = env.PARLANCE_WORKER_KEY ?? `${job}.${step}`;
  return { rank: wholeNumber(env, 'SLURM_PROCID', 0, size - 1), size, leader, key, launcher: 'slurm' };
}

/** `gpu[07-09,12],big1` gives `gpu07`. */
export function firstNode(list: string): string {
  return list.replace(/\[(\w+)[^\]]*\]/g, '$1').split(',')[0];
}

/** A node's name in Slurm need not be a host name. Where a task cannot ask Slurm, it is taken to be one. */
async function nodeAddress(node: string): Promise<string> {
  const shown = await promisify(execFile)('scontrol', ['show', 'node', node], { timeout: 5000 }).catch(
    () => undefined,
  );
  return /\bNodeAddr=(\S+)/.exec(shown?.stdout ?? '')?.[1] ?? node;
}

function wholeNumber(env: Variables, name: string, least: number, most: number): number {
  const value = /^\d+$/.test(env[name] ?? '') ? Number(env[name]) : NaN;
  if (value >= least && value <= most) return value;
  throw new InputError(`${name} must be a whole number from ${least} to ${most}, not "${env[name] ?? ''}".`);
}
