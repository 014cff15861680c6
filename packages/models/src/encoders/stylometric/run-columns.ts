// Finds the column of a run of words, each given as a number. It is a hash table in typed arrays, because a Map
// would allocate every key that does not fit 31 bits.

const EMPTY = 0;

export class RunColumns {
  readonly #keys: Float64Array;
  readonly #columns: Int32Array;

  /** The numbers of the runs' words are above 0, and every word's number is below `base`. */
  constructor(
    runs: readonly (readonly [words: number[], column: number])[],
    private readonly base: number,
  ) {
    const size = 2 ** Math.ceil(Math.log2(4 * runs.length + 1));
    this.#keys = new Float64Array(size);
    this.#columns = new Int32Array(size);
    for (const [words, column] of runs) this.#columns[this.#slotOf(words, 0, words.length, true)] = column;
  }

  /** Adds the known runs of `size` words to `counts`. Gives the number of runs, known or not. */
  count(stream: readonly number[], size: number, counts: Float32Array): number {
    for (let first = 0; first + size <= stream.length; first++) {
      // A leading zero would make the key that of a shorter run.
      if (stream[first] === 0) continue;
      const slot = this.#slotOf(stream, first, size, false);
      if (this.#keys[slot] !== EMPTY) counts[this.#columns[slot]]++;
    }
    return Math.max(stream.length - size + 1, 0);
  }

  /** Where the run is, or would be. */
  #slotOf(stream: readonly number[], first: number, size: number, claims: boolean): number {
    const keys = this.#keys;
    let key = 0;
    let hash = 0;
    for (let place = first; place < first + size; place++) {
      key = key * this.base + stream[place];
      hash = Math.imul(hash ^ stream[place], 0x9e3779b1);
    }
    let slot = (hash ^ (hash >>> 15)) & (keys.length - 1);
    while (keys[slot] !== EMPTY && keys[slot] !== key) slot = (slot + 1) & (keys.length - 1);
    if (claims) keys[slot] = key;
    return slot;
  }
}
