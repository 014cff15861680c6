// What the first worker and the others do alike: join the collectives, watch each other, and stop together.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { availableParallelism } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { EnvironmentError, InputError, type TaskOptions } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import { type Device, gpuStatus, loadEngine } from '@parlance/engine';
import { type WorkerAddress, type WorkerGroup, joinWorkerGroup } from '@parlance/engine/internal';
import type { Assembly } from '../neural/assemble.js';

/** A worker that misses this many checks in a row is lost, so after about 30 seconds. */
const HEALTH = { everyMs: 2000, answerMs: 4000, misses: 5 };
/** A failed exchange says little. News of who was lost, and why, follows within this time. */
const NEWS_MS = 2000;
const JOIN_SECONDS = 45;
const SAMPLED_DOCUMENTS = 16;

export interface MemberOptions extends TaskOptions {
  device?: Device;
  threads?: number;
}

export class Member {
  /** Aborted when the user stops the run or a worker is lost. Its reason is the error to report. */
  readonly signal: AbortSignal;
  /** Both are known after `join`. */
  group!: WorkerGroup;
  threads!: number;
  readonly #failure = new AbortController();
  readonly #ended = new AbortController();

  constructor(private readonly options: MemberOptions) {
    this.signal = AbortSignal.any([this.#failure.signal, ...(options.signal ? [options.signal] : [])]);
  }

  /** Stops this worker. Only the first cause counts. */
  fail(cause: string): void {
    if (!this.#ended.signal.aborted) this.#failure.abort(new EnvironmentError(cause));
  }

  /** Workers on one machine divide its cores, and each takes a card of its own if it sees several. */
  async join(addresses: WorkerAddress[], rank: number): Promise<void> {
    const { device, threads } = this.options;
    const isNeighbour = ({ host }: WorkerAddress): boolean => host === addresses[rank].host;
    const fairShare = Math.max(1, Math.floor(availableParallelism() / addresses.filter(isNeighbour).length));
    this.threads = threads ?? (Number(process.env.SLURM_CPUS_PER_TASK) || fairShare);
    const card =
      device === 'gpu'
        ? addresses.slice(0, rank).filter(isNeighbour).length % (gpuStatus().cards.length || 1)
        : undefined;
    const engine = await loadEngine({ ...this.options, signal: this.signal, threads: this.threads, card });
    this.signal.throwIfAborted();
    this.group = joinWorkerGroup(engine, addresses, rank);
    this.signal.addEventListener('abort', () => this.group.abort('The run was stopped.'), {
      signal: this.#ended.signal,
    });
  }

  /** Notices a worker that froze, or whose machine fell silent. One that merely ends closes its link at once. */
  watch(ranks: number[], describe: (rank: number) => string): void {
    const signal = AbortSignal.any([this.signal, this.#ended.signal]);
    const check = async (): Promise<void> => {
      for (let turn = 0, misses = 0; misses < HEALTH.misses;) {
        if (misses > 0 || turn % ranks.length === 0) await setTimeout(HEALTH.everyMs, undefined, { signal });
        const rank = ranks[turn % ranks.length];
        if (await this.group.answers(rank, HEALTH.answerMs)) [turn, misses] = [turn + 1, 0];
        else if (++misses === HEALTH.misses) this.fail(describe(rank));
      }
    };
    check().catch(() => undefined); // Only the signal makes it throw.
  }

  /** Runs work that waits for other workers. If it fails because one was lost, that is the error. */
  async together(work: Promise<void>): Promise<void> {
    try {
      await work;
    } catch (error) {
      await setTimeout(NEWS_MS, undefined, { signal: this.signal }).catch(() => undefined);
      this.signal.throwIfAborted();
      throw error;
    }
  }

  end(): void {
    this.#ended.abort();
  }
}

/** How long workers that a launcher started wait for each other. */
export function joinSeconds(): number {
  const given = process.env.PARLANCE_JOIN_SECONDS;
  if (given && !(Number(given) > 0 && Number(given) <= 86_400))
    throw new InputError(
      `PARLANCE_JOIN_SECONDS must be a number of seconds, at most a day's, not "${given}".`,
    );
  return Number(given) || JOIN_SECONDS;
}

export async function freePort(host: string): Promise<number> {
  const server = createServer().listen(0, host);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Workers that agree on this have the same training data and the same network. */
export async function assemblyDigest({ objective }: Assembly, corpus: Corpus): Promise<string> {
  const rows = corpus.rowsIn('train');
  const stride = Math.ceil(rows.length / SAMPLED_DOCUMENTS);
  const sampled = await corpus.read(rows.filter((_, place) => place % stride === 0));
  const hash = createHash('sha256').update(JSON.stringify(sampled.map(({ utterances }) => utterances)));
  for (const { id, speaker, topic, wordCount } of rows.map((row) => corpus.entries[row]))
    hash.update(JSON.stringify([id, speaker, topic, wordCount]));
  for (const [name, { shape, values }] of Object.entries(objective.initialWeights())) {
    hash.update(JSON.stringify([name, shape]));
    // The first worker sends the others the weights that are trained, but not these.
    if (objective.rateFactor(name) === 0) hash.update(values);
  }
  return hash.digest('hex');
}
