import { loadModel } from '@parlance/models';
import type { Job, Worker } from '../job.js';

export async function start(
  { model: source, device, threads, batches }: Job,
  precision: 'float32' | 'int8',
): Promise<Worker> {
  const model = await loadModel(source!, { device, threads, precision });
  const vectors: Float32Array[] = [];
  return {
    run: async (batch) => void vectors.push(...(await model.embed(batches[batch]))),
    results: () => vectors.map((vector) => [...vector]),
  };
}
