// Joins each speaker's parts of a conversation, in whatever order they come, within a fixed amount of memory.
import { closeSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';

/** About 16 MB of strings: each costs its length and a header. */
const MEMORY_BUDGET = 16 << 20;
const STRING_OVERHEAD = 40;

/** A place in the spill file. The record there holds the place of the record before it, then utterances. */
type Place = [position: number, length: number];

interface Group<Head> {
  head: Head;
  pending: string[] | undefined;
  spilled: Place | null;
}

export class Gatherer<Head> {
  readonly #groups = new Map<string, Group<Head>>();
  #waiting: Group<Head>[] = [];
  #held = 0;
  #file: number | undefined;
  #size = 0;

  constructor(
    private readonly spillPath: string,
    private readonly budget = MEMORY_BUDGET,
  ) {}

  get size(): number {
    return this.#groups.size;
  }

  /** Returns the group's head: the first that was given with this key. */
  add(key: string, head: Head, utterances: readonly string[]): Head {
    let group = this.#groups.get(key);
    if (!group) this.#groups.set(key, (group = { head, pending: undefined, spilled: null }));
    if (!group.pending) this.#waiting.push(group);
    group.pending ??= [];
    for (const utterance of utterances) {
      group.pending.push(utterance);
      this.#held += utterance.length + STRING_OVERHEAD;
    }
    if (this.#held > this.budget) this.#spill();
    return group.head;
  }

  /** Every group, in order of first appearance. */
  *drain(): Generator<[Head, string[]]> {
    for (const [key, { head, pending = [], spilled }] of this.#groups) {
      this.#groups.delete(key);
      const parts = [pending];
      for (let place = spilled; place;) {
        const bytes = Buffer.allocUnsafe(place[1]);
        readSync(this.#file!, bytes, 0, bytes.length, place[0]);
        const record = JSON.parse(bytes.toString()) as [Place | null, string[]];
        parts.push(record[1]);
        [place] = record;
      }
      yield [head, parts.length === 1 ? pending : parts.reverse().flat()];
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }

  #spill(): void {
    if (this.#file === undefined) {
      this.#file = openSync(this.spillPath, 'wx+', 0o600);
      // Unlinked at once, so that not even a kill leaves private text behind.
      rmSync(this.spillPath);
    }
    const records = this.#waiting.map((group) => {
      const record = Buffer.from(JSON.stringify([group.spilled, group.pending]));
      group.pending = undefined;
      group.spilled = [this.#size, record.length];
      this.#size += record.length;
      return record;
    });
    writeFileSync(this.#file, Buffer.concat(records));
    this.#waiting = [];
    this.#held = 0;
  }
}
