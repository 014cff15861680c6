// What an ingest read and what it left out. Nothing is dropped without a line here.
import { InputError } from '@parlance/core';
import type { Source } from '../files/source.js';
import type { Format } from '../readers/formats.js';
import type { ReadContext, ReadOptions, Unit } from '../readers/reader.js';
import type { Trial } from '../trial.js';

export interface LeftOut {
  count: number;
  unit: Unit;
  reason: string;
  /** The first few places. */
  examples: string[];
}

/** What `ingest` wrote, and what it left out and why. */
export interface IngestReport {
  /** How many files were read in each format. */
  files: Partial<Record<Format | (string & {}), number>>;
  documents: number;
  speakers: number;
  conversations: number;
  topics: number;
  utterances: number;
  leftOut: LeftOut[];
  /** Groups of speakers who may be one person. They were not merged. */
  similarNames: string[][];
  /** Where they were written as an alias file to edit. */
  aliasDraft?: string;
  /** The scripted lines that were dropped, commonest first. */
  scriptedLines: { text: string; speakers: number }[];
  notes: string[];
  /** The pairs that came with the texts, as in PAN's files. */
  pairs: Trial[];
}

const EXAMPLES = 3;
const DOUBTS_SHOWN = 10;

export class Ledger {
  readonly #leftOut = new Map<string, LeftOut>();
  readonly #notes = new Set<string>();
  readonly doubts: string[] = [];
  readonly #shared = new Map<string, unknown>();

  readonly leaveOut = (unit: Unit, reason: string, where: string, count = 1): void => {
    const key = `${unit} ${reason}`;
    const entry = this.#leftOut.get(key) ?? { count: 0, unit, reason, examples: [] };
    this.#leftOut.set(key, entry);
    entry.count += count;
    if (entry.examples.length < EXAMPLES && !entry.examples.includes(where)) entry.examples.push(where);
  };

  readonly note = (text: string): void => void this.#notes.add(text);

  readonly once = <Value>(key: string, make: () => Value): Value => {
    if (!this.#shared.has(key)) this.#shared.set(key, make());
    return this.#shared.get(key) as Value;
  };

  contextFor(options: ReadOptions, companions: readonly Source[]): ReadContext {
    const { leaveOut, note, once } = this;
    const doubt = options.lenient ? note : (text: string) => void this.doubts.push(text);
    return { options, companions, leaveOut, note, doubt, once };
  }

  /** Doubts are gathered first, so that the user can mend several files at once. */
  refuseDoubts(remedy: string, { isFinal = true } = {}): void {
    if (this.doubts.length < (isFinal ? 1 : DOUBTS_SHOWN)) return;
    throw new InputError([...this.doubts, remedy].join('\n'));
  }

  get leftOut(): LeftOut[] {
    return [...this.#leftOut.values()];
  }

  get notes(): string[] {
    return [...this.#notes];
  }

  /** To end a message that says that nothing was read. */
  explain(): string {
    return this.leftOut
      .map(
        ({ count, unit, reason, examples }) =>
          `\n  Left out (${unit}: ${count}): ${reason}, such as ${examples[0]}`,
      )
      .join('');
  }
}
