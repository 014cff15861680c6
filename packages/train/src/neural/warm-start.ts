// Starting from a trained model, for an encoder that has no way of its own to do so.
import { isDeepStrictEqual } from 'node:util';
import { InputError, type TaskOptions } from '@parlance/core';
import type { Normalisation } from '@parlance/data';
import type { TensorData } from '@parlance/engine';
import type { StoredModel, StoredPart } from '@parlance/models';
import type { Start } from '@parlance/models/plugin';
import { encodersOf } from './trained-encoders.js';

function nameOf({ kind, name }: { kind: string; name?: unknown }): string {
  return typeof name === 'string' ? name : kind;
}

/** The first encoder of `model` that `fits` the `wanted` one. Without those, the model must have just one. */
export function startingEncoder(
  model: StoredModel,
  source: string,
  wanted?: { kind: string },
  fits: (encoder: StoredPart) => boolean = (encoder) => encoder === model.encoder,
): StoredPart {
  const encoders = encodersOf(model);
  const found = encoders.find(fits);
  if (found) return found;
  if (!wanted)
    throw new InputError(`${source} is a fusion. Name one of its members, such as members/1 inside it.`);
  const kinds = encoders.map(({ kind, settings }) => nameOf({ kind, name: settings.name })).join(', ');
  throw new InputError(
    `The recipe's encoder is ${nameOf(wanted)}, so it cannot start from ${source}, which has ${kinds}.`,
  );
}

/** Starting from such a model is allowed, but much of what it learned may then be lost. */
export function warnOfOtherNormalisation(
  model: StoredModel,
  encoder: StoredPart,
  wanted: Normalisation = 'none',
  task: TaskOptions = {},
): void {
  for (const member of model.members ?? []) warnOfOtherNormalisation(member, encoder, wanted, task);
  if (model.encoder !== encoder || !model.training || model.normalisation === wanted) return;
  task.onWarning?.(
    `${model.name} was trained with the normalisation ${model.normalisation}, and this recipe has ${wanted}. ` +
      `To go on from the same kind of text, set normalisation=${model.normalisation}.`,
  );
}

/**
 * Copies the trained weights over the fresh ones. Where a list in a file has grown at its end, as a vocabulary from
 * `buildVocabulary` does, a table keeps its fresh last rows. Any other change to a file would put the rows out of
 * step, so the trained model's files are then kept.
 */
export function inherit(fresh: Start, from: StoredPart, { onWarning }: TaskOptions): Start {
  const isInStep = Object.entries(from.files).every(([name, text]) => continues(fresh.files?.[name], text));
  const misfit = (name: string, why: string): InputError =>
    new InputError(`The weight "${name}" ${why}. Give the encoder the settings that the starting model has.`);
  const weights = Object.entries(fresh.weights).map(([name, weight]): [string, TensorData] => {
    if (!Object.hasOwn(from.weights, name)) throw misfit(name, 'is not in the starting model');
    const trained = from.weights[name];
    const hasGrown = isInStep && !isDeepStrictEqual(fresh.files, from.files);
    const mayDiffer = isInStep ? hasGrown && weight.shape[0] > trained.shape[0] : true;
    if (String(weight.shape.slice(Number(mayDiffer))) !== String(trained.shape.slice(Number(mayDiffer)))) {
      throw misfit(
        name,
        `is ${weight.shape.join(' × ')}, and ${trained.shape.join(' × ')} in the starting model`,
      );
    }
    if (!isInStep) return [name, trained];
    const values = weight.values.slice();
    values.set(trained.values);
    return [name, { shape: weight.shape, values }];
  });
  if (!isInStep) {
    onWarning?.(
      "The encoder keeps the starting model's files, so it learns no new words. To add them, make its vocabulary with buildVocabulary.",
    );
  }
  return { ...fresh, weights: Object.fromEntries(weights), files: isInStep ? fresh.files : from.files };
}

/** Whether a file is the old one, or a JSON list that starts with the old one's entries. */
function continues(text: string | undefined, old: string): boolean {
  return text === old || (old.endsWith(']') && text?.startsWith(`${old.slice(0, -1)},`) === true);
}
