// A hash of everything that decides a model's ratios. Its fingerprint covers only its vectors.
import { type Hash, createHash } from 'node:crypto';
import { InputError } from '@parlance/core';
import type { Model, StoredModel } from '@parlance/models';
import { isScored } from '@parlance/models/internal';
import type { GalleryHeader } from './gallery-file.js';

export function modelId(model: Model): string {
  const hash = createHash('sha256').update(model.fingerprint);
  addScoring(hash, model.stored);
  return hash.digest('hex');
}

function addScoring(hash: Hash, { scorer, calibration, members = [], lines, phrases }: StoredModel): void {
  hash.update(JSON.stringify([scorer.kind, scorer.settings, scorer.files, calibration], withSortedKeys));
  if (isScored(phrases)) hash.update(JSON.stringify(phrases.settings, withSortedKeys));
  for (const name of Object.keys(scorer.weights).sort())
    hash.update(name).update(scorer.weights[name].values);
  for (const member of members) addScoring(hash, member);
  if (!lines) return;
  hash.update(JSON.stringify(lines.weighing, withSortedKeys));
  addScoring(hash, lines.model);
}

/** Saving and loading a model may reorder keys. */
function withSortedKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)));
}

export function refuseOtherModel(path: string, { model: maker }: GalleryHeader, model: Model): void {
  const id = modelId(model);
  if (maker.id === id) return;
  throw new InputError(
    `${path} was made by the model ${maker.name} (${maker.id.slice(0, 8)}), not by ${model.stored.name} (${id.slice(0, 8)}). ` +
      'Give that model with --model, or enrol again with this one.',
  );
}
