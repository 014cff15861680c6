// A hash of everything that decides a trimmed text's vector.
import { type Hash, createHash } from 'node:crypto';
import { breaksSchema } from '../calibration/breaks.js';
import { isScored } from '../phrases/phrases.js';
import type { StoredModel } from './description.js';

export function fingerprintEmbedding(stored: StoredModel): string {
  const hash = createHash('sha256');
  addModel(hash, stored);
  return hash.digest('hex');
}

function addModel(
  hash: Hash,
  { normalisation, maxWords, encoder, members = [], lines, phrases }: StoredModel,
): void {
  if (maxWords !== undefined) hash.update(`${maxWords} words`);
  hash.update(JSON.stringify([normalisation, encoder?.kind, encoder?.settings, members.length]));
  for (const [name, text] of byName(encoder?.files)) hash.update(JSON.stringify([name, text]));
  const weights = [...byName(encoder?.weights), ...(isScored(phrases) ? byName(phrases.weights) : [])];
  for (const [name, { shape, values }] of weights) {
    hash.update(JSON.stringify([name, shape])).update(values);
  }
  for (const member of members) addModel(hash, member);
  if (!lines) return;
  addModel(hash, lines.model);
  // Parsed, so that its keys are in one order however it was made.
  hash.update(JSON.stringify(breaksSchema.parse(lines.breaks)));
}

function byName<T>(record: Record<string, T> = {}): [string, T][] {
  return Object.entries(record).sort(([one], [other]) => (one < other ? -1 : 1));
}
