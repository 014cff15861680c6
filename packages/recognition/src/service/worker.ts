// A process that holds the model and answers one job at a time, so that the server itself never computes.
import { EnvironmentError, InputError, ParlanceError, messageOf } from '@parlance/core';
import { type Model, loadModel } from '@parlance/models';
import type { Gallery } from '../gallery/gallery.js';
import { modelId } from '../gallery/model-id.js';
import { verify } from '../verify/verify.js';
import { liveGallery } from './live-gallery.js';
import type { Job, Loaded, Reply, RequestText, WorkerSetup } from './messages.js';

let model: Model;
let currentGallery: (() => Promise<Gallery>) | undefined;
let gallery: Gallery | undefined;

async function load(setup: WorkerSetup): Promise<Loaded['model']> {
  model = await loadModel(setup.model, setup.modelOptions);
  if (setup.gallery !== undefined) currentGallery = liveGallery(setup.gallery, model);
  gallery = await currentGallery?.();
  const { name, calibration } = model.stored;
  return { name, id: modelId(model), dimension: model.dimension, calibrated: calibration !== undefined };
}

/** A text that is trimmed already gets blank lines for the model to skip. The rest of trimming is harmless twice. */
function rawText(text: RequestText, trimmed: boolean | undefined): string[] {
  const utterances = typeof text === 'string' ? text.split(/\r\n?|\n/).filter((line) => line.trim()) : text;
  return Array<string>(trimmed ? model.stored.trimming.skipUtterances : 0)
    .fill('')
    .concat(utterances);
}

async function answer({ name, body }: Job): Promise<unknown> {
  const utterancesOf = (text: RequestText): string[] => rawText(text, body.trimmed);
  switch (name) {
    case 'compare':
      return verify(model, [utterancesOf(body.left)], [utterancesOf(body.right)], {
        prior: body.prior,
        threshold: body.threshold,
      });
    case 'identify':
      // A bad gallery is not the client's fault.
      gallery = await currentGallery!().catch((error: unknown) => {
        throw new EnvironmentError(messageOf(error));
      });
      return gallery.identify([utterancesOf(body.text)], body);
    case 'embed': {
      const texts = body.texts.map(utterancesOf);
      const empty = texts.findIndex(
        (text) => !model.prepareText(text).utterances.some((line) => line.trim()),
      );
      if (empty >= 0) throw new InputError(`texts[${empty}] has no words, once trimmed as this model trims.`);
      const vectors = await model.embed(texts);
      return { dimension: model.dimension, vectors: vectors.map((vector) => Array.from(vector)) };
    }
  }
}

function failureOf(error: unknown, isSetup: boolean): Reply {
  const isBadPath = isSetup && error instanceof Error && 'path' in error;
  if (error instanceof InputError || isBadPath) return { kind: 'input', failure: messageOf(error) };
  if (error instanceof ParlanceError || isSetup) return { kind: 'environment', failure: messageOf(error) };
  // The message of an unforeseen error may quote a transcript, so only the place is passed on.
  const { name = 'Error', message = '', stack = '' } = error as Partial<Error>;
  return { kind: 'fault', failure: name + stack.slice(stack.indexOf(message) + message.length) };
}

process.on('message', (message: WorkerSetup | Job) => {
  const isSetup = 'model' in message;
  void (isSetup ? load(message) : answer(message))
    .then((result): Reply => ({
      json: JSON.stringify(result),
      people: isSetup || message.name === 'identify' ? gallery?.people.length : undefined,
    }))
    .catch((error: unknown) => failureOf(error, isSetup))
    .then((reply) => process.connected && process.send!(reply));
});

// Ctrl-C and service managers signal every process of the group. A worker must finish its job all the same.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
