// Turns TensorFlow's out-of-memory errors into advice on which setting to lower.
import { EnvironmentError, messageOf } from '@parlance/core';
import type { NeuralRecipe } from './schema.js';

const OUT_OF_MEMORY = /\bOOM when allocating|out of memory|RESOURCE_EXHAUSTED/i;

/** Any other error is returned as it is. */
export function explainOutOfMemory(error: unknown, { training: { chunkSize } }: NeuralRecipe): unknown {
  if (!OUT_OF_MEMORY.test(messageOf(error))) return error;
  const advice =
    chunkSize === undefined
      ? 'Set training.chunkSize, for example to 16'
      : `Lower training.chunkSize from ${chunkSize}`;
  return new EnvironmentError(
    `A training step ran out of memory. ${advice}: a batch is then computed in smaller parts, with the same gradients.`,
    { cause: error },
  );
}
