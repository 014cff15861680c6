// Cuts the rows of a large batch into lanes, where the engine has them.
import { range } from '@parlance/core';
import type { Engine, Tensor, Tensors } from '@parlance/engine';
import type { InLanes } from '@parlance/engine/internal';
import type { Dropout } from './dropout.js';

/** With fewer tokens in a lane, its own copy of the gradients costs more than it saves. */
const LEAST_TOKENS = 1024;

export function lanesOf({ tf, binding }: Engine, dropout: Dropout): InLanes {
  return (rows, run) => {
    const named = Object.entries(rows as Tensors);
    const [[, { shape, size }]] = named;
    const count = binding.claimLanes((lanes) => shape[0] % lanes === 0 && size >= lanes * LEAST_TOKENS);
    if (count === 1) return [run(rows)];
    const slices = named.map(([, values]) => tf.split<Tensor>(values, count));
    const inLane = (lane: number): Tensors =>
      Object.fromEntries(named.map(([name], index) => [name, slices[index][lane]]));
    return dropout.withSameMasks(range(count).map((lane) => () => run(inLane(lane))));
  };
}
