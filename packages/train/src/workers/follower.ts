// A worker other than the first. It reads the corpus itself, takes the steps that it is told to, and writes nothing.
import { once } from 'node:events';
import { type Socket, connect } from 'node:net';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { EnvironmentError, PARLANCE_VERSION, messageOf } from '@parlance/core';
import { withSplits } from '@parlance/data';
import { type FitContext, type FitOptions, prepareContext } from '../data/context.js';
import { normalised } from '../data/corpus-views.js';
import { assemble } from '../neural/assemble.js';
import { explainOutOfMemory } from '../neural/memory.js';
import { takeStep } from '../neural/step.js';
import { Link, type Message } from './link.js';
import { Member, assemblyDigest, freePort, joinSeconds } from './member.js';
import type { Place } from './place.js';

const RETRY_MS = 200;
/** After its own failure a worker waits this long for the first, which a launcher would kill before it has saved. */
const SAVE_MS = 30_000;
/** Results are read only to free them, and reading waits for the device. */
const STEPS_UNREAD = 100;

type Fit = Extract<Message, { kind: 'fit' }>;
type Done = Extract<Message, { kind: 'done' }>;

/** Resolves to the first worker's result, or to undefined if this task has a run of its own to train. */
export async function follow(place: Place, given: FitOptions & { out: string }): Promise<Done | undefined> {
  // The first worker reports for all.
  const options = { ...given, onProgress: undefined, onMessage: undefined, onWarning: undefined };
  const member = new Member(options);
  const { signal } = member;
  const link = new Link(await reach(place, signal));
  const loss = (how: string): string =>
    `Worker ${place.rank} stops, because worker 0 ${how}. Run the same command with --resume to go on from the last checkpoint.`;
  void link.lost.then((reason) =>
    member.fail(
      reason
        ? `Worker ${place.rank} stops, as worker 0 has: ${reason}`
        : loss('has died, or cannot be reached'),
    ),
  );
  try {
    const { rank, size, key } = place;
    const port = await freePort(link.socket.localAddress!);
    link.send({ kind: 'hello', rank, size, key, version: PARLANCE_VERSION, out: resolve(options.out), port });
    const welcome = await link.receive(signal, 'join', 'alone');
    if (welcome.kind === 'alone') return undefined;
    await member.join(welcome.addresses, rank);
    link.send({ kind: 'joined' });
    const context = await prepareContext({ ...options, signal, threads: member.threads });
    let order = await link.receive(signal, 'fit', 'done');
    member.watch([0], () => loss('has stopped answering'));
    while (order.kind === 'fit') order = await joinFit(order, context, member, link);
    return order;
  } catch (error) {
    if (signal.aborted && !given.signal?.aborted) throw signal.reason;
    link.send({ kind: 'failed', reason: given.signal?.aborted ? 'It was told to stop.' : messageOf(error) });
    await Promise.race([link.lost, setTimeout(SAVE_MS, undefined, { ref: false })]);
    throw error;
  } finally {
    member.end();
    link.close();
  }
}

/** Takes one encoder's steps, and returns the order that follows them. */
async function joinFit(fit: Fit, context: FitContext, member: Member, link: Link): Promise<Fit | Done> {
  const { signal, group } = member;
  const trainRows = new Set(fit.trainRows);
  const splits = context.corpus.entries.map((_, row) => (trainRows.has(row) ? 'train' : undefined));
  const corpus = fit.normalisations.reduce(normalised, withSplits(context.corpus, splits));
  const assembly = await assemble(fit.recipe, { ...context, corpus, seed: fit.seed, from: fit.from, group });
  try {
    link.send({ kind: 'assembled', digest: await assemblyDigest(assembly, corpus) });
    await link.receive(signal, 'begin');
    await member.together(assembly.trainer.shareState());
    for (;;) {
      const order = await link.receive(signal, 'step', 'fit', 'done');
      if (order.kind !== 'step') return order;
      await member.together(takeStep(assembly, order, signal));
      if (order.step % STEPS_UNREAD === 0) assembly.trainer.collect();
    }
  } catch (error) {
    throw explainOutOfMemory(error, fit.recipe);
  } finally {
    assembly.trainer.dispose();
  }
}

/** The first worker may not be listening yet. */
async function reach({ rank, leader: { host, port } }: Place, signal: AbortSignal): Promise<Socket> {
  const seconds = joinSeconds();
  const patience = AbortSignal.any([signal, AbortSignal.timeout(1000 * seconds)]);
  let problem = 'no answer';
  while (!patience.aborted) {
    const socket = connect({ host, port, family: 4 });
    try {
      await once(socket, 'connect', { signal: patience });
      return socket;
    } catch (error) {
      socket.destroy();
      if (!patience.aborted) problem = messageOf(error);
      await setTimeout(RETRY_MS);
    }
  }
  signal.throwIfAborted();
  throw new EnvironmentError(
    `Worker ${rank} could not reach worker 0 at ${host}:${port} within ${seconds} seconds (${problem}). See that worker's ` +
      'output, name its address with PARLANCE_LEADER, or raise PARLANCE_JOIN_SECONDS if it is only slow to start.',
  );
}
