// Documents waiting to be paired. A topic is drawn first and a document second, each uniformly, in constant time.
import type { Random } from '@parlance/core';

/** A set that can give a random member. */
class Bag {
  readonly items: number[] = [];
  readonly #places = new Map<number, number>();

  set(item: number, isMember: boolean): void {
    const place = this.#places.get(item);
    if (isMember && place === undefined) this.#places.set(item, this.items.push(item) - 1);
    if (isMember || place === undefined) return;
    const last = this.items.pop()!;
    if (last !== item) this.#places.set((this.items[place] = last), place);
    this.#places.delete(item);
  }
}

export class TopicPool {
  readonly #rowsOf = new Map<number, number[]>();
  readonly #withOne = new Bag();
  readonly #withTwo = new Bag();

  /** `topicOf` is by row. Documents without a topic count as one more topic. */
  constructor(
    private readonly topicOf: Int32Array,
    private readonly random: Random,
  ) {}

  get isEmpty(): boolean {
    return this.#withOne.items.length === 0;
  }

  add(row: number): void {
    const topic = this.topicOf[row];
    const rows = this.#rowsOf.get(topic) ?? [];
    rows.push(row);
    this.#rowsOf.set(topic, rows);
    this.#recount(topic, rows.length);
  }

  takeOne(): number {
    return this.#take(this.random.pick(this.#withOne.items));
  }

  /** Undefined if the pool has no such pair. */
  takePair(sameTopic: boolean): [number, number] | undefined {
    const topics = (sameTopic ? this.#withTwo : this.#withOne).items;
    if (topics.length < (sameTopic ? 1 : 2)) return undefined;
    const place = this.random.below(topics.length);
    const step = sameTopic ? 0 : 1 + this.random.below(topics.length - 1);
    const [first, second] = [topics[place], topics[(place + step) % topics.length]];
    return [this.#take(first), this.#take(second)];
  }

  #take(topic: number): number {
    const rows = this.#rowsOf.get(topic)!;
    const place = this.random.below(rows.length);
    const row = rows[place];
    rows[place] = rows[rows.length - 1];
    rows.pop();
    this.#recount(topic, rows.length);
    return row;
  }

  #recount(topic: number, count: number): void {
    this.#withOne.set(topic, count >= 1);
    this.#withTwo.set(topic, count >= 2);
  }
}
