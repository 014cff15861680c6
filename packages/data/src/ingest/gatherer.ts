// Joins each speaker's parts of a conversation, in whatever order they come, within a fixed amount of memory.
import { closeSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';

/** About 16 MB of strings: each costs its length and a header. */
const MEMORY_BUDGET = 16 << 20;
const STRING_OVERHEAD = 40;

/** A place in the spill file. The record there holds the place of the record before it, then utterances. */
type Place = [position: number, length: number];

export interface Group<Head> {
  head: Head;
  pending: string[] | undefined;
  spilled: Place | null;
}

export class Gatherer<Head> {
  /** By conversation, then speaker: quicker than joining the two into a key for every row. */
  readonly #index = new Map<string, Map<string | undefined, Group<Head>>>();
  readonly #groups: Group<Head>[] = [];
  #waiting: Group<Head>[] = [];
  #held = 0;
  #file: number | undefined;
  #size = 0;

  constructor(
    private readonly spillPath: string,
    private readonly budget = MEMORY_BUDGET,
  ) {}

  get size(): number {
    return this.#groups.length;
  }

  /** The group of this speaker in this conversation. `head` describes it if it is new. */
  groupOf(conversation: string, speaker: string | undefined, head: Head): Group<Head> {
    let speakers = this.#index.get(conversation);
    if (!speakers) this.#index.set(conversation, (speakers = new Map<string | undefined, Group<Head>>()));
    let group = speakers.get(speaker);
    if (!group) {
      speakers.set(speaker, (group = { head, pending: undefined, spilled: null }));
      this.#groups.push(group);
    }
    return group;
  }

  add(group: Group<Head>, utterances: readonly string[]): void {
    if (!group.pending) this.#waiting.push(group);
    group.pending ??= [];
    for (const utterance of utterances) {
      group.pending.push(utterance);
      this.#held += utterance.length + STRING_OVERHEAD;
    }
    if (this.#held > this.budget) this.#spill();
  }

  /** Every group, in order of first appearance. */
  *drain(): Generator<[Head, string[]]> {
    this.#index.clear();
    this.#groups.reverse();
    for (let group; (group = this.#groups.pop());) {
      const { head, pending = [], spilled } = group;
      const parts = [pending];
      for (let place = spilled; place;) {
        const bytes = Buffer.allocUnsafe(place[1]);
        readSync(this.#file!, bytes, 0, bytes.length, place[0]);
        const record = JSON.parse(bytes.toString()) as [Place | null, string[]];
        parts.push(record[1]);
        [place] = record;
      }
      yield [head, parts.length === 1 ? pending : ([] as string[]).concat(...parts.reverse())];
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
