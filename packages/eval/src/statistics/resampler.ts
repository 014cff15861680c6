// Draws units with replacement. This is most of a bootstrap's work, so the generator, Marsaglia's xorshift128, is
// written into the loop.
import { Random } from '@parlance/core';

export class Resampler {
  /** How often each unit was drawn: once, until the first `redraw`. One more entry at the end is always 1. */
  readonly multiplicities: Int32Array;
  readonly #state: Int32Array;

  constructor(units: number, seed: number) {
    const random = new Random(seed, 'bootstrap');
    this.multiplicities = new Int32Array(units + 1).fill(1);
    this.#state = Int32Array.from({ length: 4 }, () => 1 + random.below(2 ** 32 - 1));
  }

  redraw(): void {
    const { multiplicities } = this;
    const state = this.#state;
    const units = multiplicities.length - 1;
    const scale = units / 2 ** 32;
    let x = state[0];
    let y = state[1];
    let z = state[2];
    let w = state[3];
    multiplicities.fill(0, 0, units);
    for (let draw = 0; draw < units; draw++) {
      const mixed = x ^ (x << 11);
      x = y;
      y = z;
      z = w;
      w ^= (w >>> 19) ^ mixed ^ (mixed >>> 8);
      multiplicities[((w >>> 0) * scale) | 0]++;
    }
    state.set([x, y, z, w]);
  }
}
