// Fits keys, values and batches to the limits of MLflow's log-batch endpoint.
import { createHash } from 'node:crypto';

const MAX_KEY_LENGTH = 250;
const MAX_VALUE_LENGTH = 6000;
const MAX_ITEMS = { metrics: 1000, params: 100, tags: 100 };
/** The limit is 1 MB, of which the envelope needs a little. */
const MAX_BATCH_BYTES = 990_000;

export type BatchKind = keyof typeof MAX_ITEMS;

/** A key that MLflow accepts. One that had to be changed ends in a hash, so that two keys stay two. */
export function legalKey(key: string): string {
  const spelt = key.replaceAll('@', '_at_');
  const legal = spelt
    .replace(/[^\p{L}\p{N}_./ -]/gu, '_')
    .split('/')
    // MLflow takes keys for relative paths.
    .map((part) => (part === '' ? '_' : part.replace(/^\./, '_')))
    .join('/');
  if (legal === spelt && legal.length <= MAX_KEY_LENGTH) return legal;
  const hash = createHash('sha256').update(key).digest('hex').slice(0, 6);
  return `${[...legal].slice(0, MAX_KEY_LENGTH - hash.length - 1).join('')}-${hash}`;
}

export function legalValue(value: unknown): string {
  const characters = [...(typeof value === 'string' ? value : JSON.stringify(value))];
  return characters.length > MAX_VALUE_LENGTH
    ? `${characters.slice(0, MAX_VALUE_LENGTH - 1).join('')}…`
    : characters.join('');
}

export function splitIntoBatches<Item>(kind: BatchKind, items: readonly Item[]): Item[][] {
  const batches: Item[][] = [];
  let bytes = Infinity;
  for (const item of items) {
    const size = Buffer.byteLength(JSON.stringify(item)) + 1;
    if (bytes + size > MAX_BATCH_BYTES || batches[batches.length - 1].length === MAX_ITEMS[kind]) {
      batches.push([]);
      bytes = 0;
    }
    batches[batches.length - 1].push(item);
    bytes += size;
  }
  return batches;
}
