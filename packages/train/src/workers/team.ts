// The first worker's side. It alone draws the batches, scores dev, writes the run and talks to MLflow. The others
// take the steps that it orders.
import { once } from 'node:events';
import { type AddressInfo, type Socket, createServer } from 'node:net';
import { resolve } from 'node:path';
import { EnvironmentError, PARLANCE_VERSION, messageOf, range } from '@parlance/core';
import type { Corpus, Normalisation } from '@parlance/data';
import type { WorkerAddress } from '@parlance/engine/internal';
import type { Assembly } from '../neural/assemble.js';
import type { NeuralFitOptions, Team } from '../neural/fit.js';
import type { NeuralRecipe } from '../neural/schema.js';
import { type StepOrder, takeStep } from '../neural/step.js';
import { Link, type Message } from './link.js';
import { startLocalWorkers } from './local.js';
import { Member, type MemberOptions, assemblyDigest, freePort, joinSeconds } from './member.js';
import { LOOPBACK, type Place } from './place.js';

const REMEDY = 'Run the same command with --resume to go on from the last checkpoint.';
/** A local worker's link closes just before its exit is reported, and the exit says more. */
const EXIT_MS = 250;

type Hello = Extract<Message, { kind: 'hello' }>;

export interface TeamOptions extends MemberOptions {
  out: string;
  workers?: number | 'auto';
  workerCommand?: readonly string[];
}

export class Leader extends Member implements Team {
  readonly #others = new Map<number, { link: Link; hello: Hello; host: string }>();
  #stopLocalWorkers?: () => Promise<void>;

  constructor(
    private readonly place: Place,
    private readonly settings: TeamOptions,
  ) {
    super(settings);
  }

  /** False if the others turn out to be tasks with runs of their own, and have been told to go on alone. */
  async gather(): Promise<boolean> {
    await this.#awaitOthers();
    const { out, workers } = this.settings;
    const others = [...this.#others.values()].sort((a, b) => a.hello.rank - b.hello.rank);
    const folders = new Set([resolve(out), ...others.map(({ hello }) => hello.out)]);
    if (this.place.launcher === 'slurm' && workers === 'auto' && folders.size > 1) {
      this.end();
      for (const { link } of others) link.send({ kind: 'alone' });
      return false;
    }
    const stranger = others.find(
      ({ hello }) => hello.version !== PARLANCE_VERSION || hello.size !== this.place.size,
    );
    if (stranger) {
      const { rank, version, size } = stranger.hello;
      throw new EnvironmentError(
        `Worker ${rank} is one of ${size} with Parlance ${version}, but worker 0 is one of ${this.place.size} with ${PARLANCE_VERSION}.`,
      );
    }
    // Workers on this machine may have come in over loopback, where those on other machines could not reach them.
    const outward = others.find(({ host }) => !isLoopback(host))?.link.socket.localAddress ?? LOOPBACK;
    const addresses: WorkerAddress[] = [
      { host: outward, port: await freePort(outward) },
      ...others.map(({ host, hello: { port } }) => ({ host: isLoopback(host) ? outward : host, port })),
    ];
    this.#tell({ kind: 'join', addresses });
    await this.join(addresses, 0);
    for (const { link } of others) await link.receive(this.signal, 'joined');
    this.watch([...this.#others.keys()], (rank) => this.#loss(rank, 'has stopped answering'));
    return true;
  }

  announce(recipe: NeuralRecipe & { normalisation?: Normalisation }, options: NeuralFitOptions): void {
    const { seed, from, corpus } = options;
    const normalisations = [...(options.normalisations ?? []), recipe.normalisation ?? 'none'];
    this.#tell({ kind: 'fit', recipe, seed, from, normalisations, trainRows: corpus.rowsIn('train') });
  }

  async begin(assembly: Assembly, corpus: Corpus): Promise<void> {
    const own = await assemblyDigest(assembly, corpus);
    for (const [rank, { link }] of this.#others) {
      if ((await link.receive(this.signal, 'assembled')).digest === own) continue;
      throw new EnvironmentError(
        `${this.#name(rank)} has other training data or another network than worker 0. Give every worker the same corpus, backbone and plugins.`,
      );
    }
    this.#tell({ kind: 'begin' });
    await this.together(assembly.trainer.shareState());
  }

  step(assembly: Assembly, order: StepOrder): Promise<void> {
    this.#tell({ kind: 'step', ...order });
    return this.together(takeStep(assembly, order, this.signal));
  }

  /** Lets the others go, with the run's result or the reason why there is none. */
  async dismiss(outcome?: { result: unknown } | { error: unknown }): Promise<void> {
    this.end();
    await this.#stopLocalWorkers?.();
    if (outcome && 'result' in outcome) this.#tell({ kind: 'done', ...outcome });
    else if (outcome) {
      const reason = this.settings.signal?.aborted ? 'It was told to stop.' : messageOf(outcome.error);
      this.#tell({ kind: 'failed', reason });
    }
    for (const { link } of this.#others.values()) link.close();
  }

  /** Listens only until everyone has come. */
  async #awaitOthers(): Promise<void> {
    const { place } = this;
    const { host, port } = place.leader;
    const isLocal = place.launcher === 'parlance';
    const seconds = joinSeconds();
    const unknown = new Set<Socket>();
    const server = createServer((socket) => {
      unknown.add(socket);
      this.#admit(new Link(socket)).then(
        (isKnown) => isKnown && unknown.delete(socket) && server.emit('admitted'),
        () => undefined,
      );
    });
    await once(server.listen(port, isLoopback(host) ? host : '0.0.0.0'), 'listening').catch(
      (error: unknown) => {
        throw new EnvironmentError(
          `Worker 0 cannot listen on port ${port}: ${messageOf(error)}. Choose another with PARLANCE_LEADER=${host}:PORT.`,
        );
      },
    );
    if (isLocal) {
      const leader = { host, port: (server.address() as AddressInfo).port };
      this.#stopLocalWorkers = startLocalWorkers(
        this.settings.workerCommand!,
        { ...place, leader },
        (rank, how) => this.fail(this.#loss(rank, how)),
      );
    }
    // A local worker that dies is seen to exit, so there is no need to hurry a slow one.
    const timer = isLocal ? undefined : setTimeout(() => this.fail(this.#absence(seconds)), 1000 * seconds);
    try {
      while (this.#others.size < place.size - 1) await once(server, 'admitted', { signal: this.signal });
    } catch (error) {
      this.signal.throwIfAborted();
      throw error;
    } finally {
      clearTimeout(timer);
      server.close();
      for (const socket of unknown) socket.destroy();
    }
  }

  async #admit(link: Link): Promise<boolean> {
    const hello = await link.receive(this.signal, 'hello');
    const { rank, key } = hello;
    if (key !== this.place.key || !range(this.place.size).includes(rank, 1) || this.#others.has(rank)) {
      link.send({
        kind: 'failed',
        reason: `It has no place for worker ${rank} with this key. Another run may be using its port.`,
      });
      return false;
    }
    this.#others.set(rank, { link, hello, host: link.socket.remoteAddress! });
    void link.lost.then((reason) => {
      if (reason) this.fail(`${this.#name(rank)} stopped: ${reason}\n${REMEDY}`);
      else setTimeout(() => this.fail(this.#loss(rank, 'has died, or cannot be reached')), EXIT_MS);
    });
    return true;
  }

  #tell(message: Message): void {
    for (const { link } of this.#others.values()) link.send(message);
  }

  #name(rank: number): string {
    const host = this.#others.get(rank)?.host ?? LOOPBACK;
    return `Worker ${rank}${isLoopback(host) ? '' : ` on ${host}`}`;
  }

  #loss(rank: number, how: string): string {
    return `${this.#name(rank)} ${how}, so all ${this.place.size} workers have stopped. ${REMEDY}`;
  }

  #absence(seconds: number): string {
    const missing = range(this.place.size).filter((rank) => rank > 0 && !this.#others.has(rank));
    return (
      `Worker ${missing.join(', ')} of ${this.place.size} did not join within ${seconds} seconds. See its output, or raise ` +
      'PARLANCE_JOIN_SECONDS if it is only slow to start. For a task that should train alone, pass --workers 1.'
    );
  }
}

function isLoopback(host: string): boolean {
  return host.startsWith('127.') || host === 'localhost';
}
