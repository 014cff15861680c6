// Tiny random checkpoints and Python's results on them, from tools/reference/transformer_checkpoints.py.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { type StoredModel, readModel } from '@parlance/models';
import { storePublishedEncoder } from '@parlance/models/internal';

export const checkpoint = (name: string) => fileURLToPath(new URL(`checkpoints/${name}`, import.meta.url));

export const expected = JSON.parse(readFileSync(checkpoint('expected.json'), 'utf8')) as {
  documents: string[][];
  longUtterance: string;
  prompt: string;
  vectors: Record<string, number[][]>;
  ids: Record<string, number[][]>;
};

export async function luarWith(settings: object): Promise<StoredModel> {
  const stored = await readModel(checkpoint('luar'));
  Object.assign(stored.encoder!.settings, settings);
  return stored;
}

/** Models whose vectors are in `expected.vectors`. */
export const VARIANTS: Record<string, () => Promise<StoredModel>> = {
  sbert: () => readModel(checkpoint('sbert')),
  cisr: () => readModel(checkpoint('cisr')),
  luar: () => readModel(checkpoint('luar')),
  distilbert: () => readModel(checkpoint('distilbert')),
  mpnet: () => readModel(checkpoint('mpnet')),
  weighted: () => luarWith({ pooling: 'weighted', embeddingSize: undefined }),
  'weighted+max': () => luarWith({ pooling: 'weighted+max', embeddingSize: undefined }),
  firstLayer: async () => {
    const encoder = await storePublishedEncoder({ source: checkpoint('luar'), layers: 1, pooling: 'mean' });
    delete encoder.settings.embeddingSize;
    return { ...(await readModel(checkpoint('luar'))), encoder };
  },
};

export function largestGap(actual: ArrayLike<number>[], wanted: ArrayLike<number>[]): number {
  const [one, other] = [actual, wanted].map((rows) => rows.flatMap((row) => Array.from(row)));
  if (one.length !== other.length) return Infinity;
  return Math.max(...one.map((value, index) => Math.abs(value - other[index])));
}
