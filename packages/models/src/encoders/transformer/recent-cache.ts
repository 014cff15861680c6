// A bounded cache that keeps what was used recently, in two generations so that a hit costs one lookup.

export class RecentCache<Value> {
  #young = new Map<string, Value>();
  #old = new Map<string, Value>();

  /** Holds at most `capacity` entries, and always the last `capacity / 2` that were used. */
  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    const young = this.#young.get(key);
    if (young !== undefined) return young;
    const old = this.#old.get(key);
    if (old !== undefined) this.set(key, old);
    return old;
  }

  set(key: string, value: Value): void {
    if (this.#young.size >= this.capacity / 2) {
      this.#old = this.#young;
      this.#young = new Map();
    }
    this.#young.set(key, value);
  }
}
