// A model remembers its speakers without naming them.
import { createHash } from 'node:crypto';
import type { StoredModel, TrainingRecord } from './description.js';

export function hashSpeaker(salt: string, speaker: string): string {
  return createHash('sha256')
    .update(JSON.stringify([salt, speaker]))
    .digest('hex')
    .slice(0, 16);
}

/** Those of `speakers` that the model, a member or an ancestor was fitted on (`train`), or tuned on (`dev`). */
export function seenSpeakers(
  model: StoredModel,
  speakers: Iterable<string>,
  split: 'train' | 'dev',
): string[] {
  const records = speakerRecords(model).map((record) => ({
    salt: record.salt,
    hashes: new Set(record[split]),
  }));
  return [...new Set(speakers)].filter((speaker) =>
    records.some(({ salt, hashes }) => hashes.has(hashSpeaker(salt, speaker))),
  );
}

export function speakerRecords({ training, members = [] }: StoredModel): TrainingRecord['speakers'][] {
  const own = training ? [training.speakers, ...(training.ancestors ?? [])] : [];
  return [...own, ...members.flatMap(speakerRecords)];
}
