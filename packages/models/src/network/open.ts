// Turns a stored network into an encoder, which embeds texts of similar length together.
import { InputError, type TaskOptions, checkSettings, range, reportProgress, sum } from '@parlance/core';
import type { Weights } from '@parlance/engine';
import { type Session, openSession } from '@parlance/engine/network';
import type { Encoder, InferenceOptions, StoredPart, Transcript } from '../parts.js';
import { tensorOf } from '../stored-values.js';
import { type Network, type NetworkEncoder, computationOf } from './definition.js';

/** A batch's texts times the characters of its longest. */
const BATCH_CHARACTERS = { cpu: 40_000, gpu: 1_300_000 };
const MOST_TEXTS = 256;

export type StoredNetwork = Pick<NetworkEncoder, 'architecture' | 'storedSettings'> &
  Partial<Pick<NetworkEncoder, 'settings'>>;

/** Checks a stored part against its definition. */
export async function networkOf(definition: StoredNetwork, stored: StoredPart): Promise<Network> {
  const schema = definition.storedSettings ?? definition.settings;
  const settings = schema
    ? checkSettings(schema, stored.settings, `the ${stored.kind} settings`)
    : stored.settings;
  const network = await definition.architecture(settings, stored.files);
  const shapes = network.weightShapes;
  for (const name of Object.keys(shapes ?? stored.weights)) {
    tensorOf(stored, name, shapes?.[name] ?? stored.weights[name].shape);
  }
  return network;
}

/** With `mostTexts` at 1, each text is embedded alone. */
export async function openNetwork(
  network: Network,
  weights: Weights,
  options: InferenceOptions,
  mostTexts = MOST_TEXTS,
): Promise<Encoder> {
  if (network.serve) return network.serve(weights, options);
  const session = await openSession(computationOf('encoder', network), weights, options);
  const limits = { texts: mostTexts, characters: BATCH_CHARACTERS[options.device ?? 'cpu'] };
  return {
    dimension: network.dimension,
    embed: (transcripts, task = {}) => embed(network, session, transcripts, limits, task),
    attention: network.attention && ((transcript) => network.attention!(transcript, session)),
    unreadWords: network.unreadWords?.bind(network),
    dispose: () => session.dispose(),
  };
}

async function embed(
  network: Network,
  session: Session,
  transcripts: readonly Transcript[],
  limits: { texts: number; characters: number },
  task: TaskOptions,
): Promise<Float32Array[]> {
  const { dimension } = network;
  if (task.onWarning && transcripts.some((transcript) => network.unreadWords?.(transcript))) {
    task.onWarning('A text is longer than this model reads, and only its start was used.');
  }
  const lengths = transcripts.map(({ utterances }) => sum(utterances.map(({ length }) => length + 1)));
  const longestFirst = range(transcripts.length).sort((one, other) => lengths[other] - lengths[one]);
  const vectors = new Array<Float32Array>(transcripts.length);
  for (let done = 0; done < transcripts.length;) {
    await reportProgress(task, { task: 'embedding', done, total: transcripts.length });
    const size = Math.min(Math.ceil(limits.characters / lengths[longestFirst[done]]), limits.texts);
    const batch = longestFirst.slice(done, (done += size));
    const { vector } = await session.run(network.prepare(batch.map((index) => transcripts[index])), [
      'vector',
    ]);
    if (!vector.values.every(Number.isFinite)) {
      throw new InputError(
        'The encoder gave a vector that is not finite. Look in its forward pass for a division by zero, or a log or root of a negative number.',
      );
    }
    batch.forEach(
      (index, row) => (vectors[index] = vector.values.slice(row * dimension, (row + 1) * dimension)),
    );
  }
  return vectors;
}
