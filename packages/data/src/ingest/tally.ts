// Counts documents as they pass, and says what the corpus will lack.
import { groupBy } from '@parlance/core';
import type { Document } from '../document.js';
import { quote } from '../files/source.js';
import type { IngestReport } from './report.js';

/** About fifteen words. */
const SHORT_DOCUMENT_CHARACTERS = 80;

const COUNTED = ['conversation', 'topic', 'domain', 'role'] as const;
/** Among more labels than this, some differ only in case by chance, as videos' ids do. */
const MOST_COMPARED = 20_000;

export class Tally {
  /** By speaker. */
  readonly documentsOf = new Map<string, number>();
  readonly #values = {
    conversation: new Set<string>(),
    topic: new Set<string>(),
    domain: new Set<string>(),
    role: new Set<string>(),
  };
  #documents = 0;
  #anonymous = 0;
  #short = 0;
  #utterances = 0;

  add(document: Document): void {
    const { speaker, utterances } = document;
    this.#documents++;
    this.#utterances += utterances.length;
    if (speaker === undefined) this.#anonymous++;
    else this.documentsOf.set(speaker, (this.documentsOf.get(speaker) ?? 0) + 1);
    if (utterances.length === 1 && utterances[0].length < SHORT_DOCUMENT_CHARACTERS) this.#short++;
    for (const name of COUNTED) {
      if (document[name] !== undefined) this.#values[name].add(document[name]);
    }
  }

  counts(): Pick<IngestReport, 'documents' | 'speakers' | 'conversations' | 'topics' | 'utterances'> {
    const { conversation, topic } = this.#values;
    return {
      documents: this.#documents,
      speakers: this.documentsOf.size,
      conversations: conversation.size,
      topics: topic.size,
      utterances: this.#utterances,
    };
  }

  advice(): string[] {
    const { documents, speakers, conversations } = this.counts();
    const advice: [boolean, string][] = [
      [
        this.#anonymous > 0,
        `Documents without a speaker (${this.#anonymous}) can be scored but not trained on. ` +
          'Give speakers with --column speaker=NAME, --folders speaker or --metadata.',
      ],
      [
        speakers === 1,
        'There is only one speaker. Training and trials need several, each with two or more documents.',
      ],
      [
        speakers > 1 && speakers === documents - this.#anonymous,
        'Every speaker has one document. Training and trials need speakers with two or more.',
      ],
      [
        conversations === 0 && 2 * this.#short > documents,
        'Most documents are one short line. If the rows are utterances, pass --column conversation=NAME or --rows utterances.',
      ],
    ];
    return [...advice.filter(([applies]) => applies).map(([, text]) => text), ...this.#nearDuplicates()];
  }

  #nearDuplicates(): string[] {
    const plain = (label: string): string =>
      label
        .normalize('NFKC')
        .toLowerCase()
        .replace(/(?<!\d)[\s\p{P}]|[\s\p{P}](?!\d)/gu, '');
    return COUNTED.filter((name) => this.#values[name].size <= MOST_COMPARED).flatMap((name) => {
      const groups = [...groupBy(this.#values[name], plain).values()].filter(({ length }) => length > 1);
      const shown = groups.slice(0, 3).map((own) => own.slice(0, 4).map(quote).join(' and '));
      return groups.length === 0
        ? []
        : `Some ${name}s differ only in case, spacing or punctuation, and were kept apart (groups: ${groups.length}): ` +
            `${shown.join('; ')}. If they are the same, spell them alike.`;
    });
  }
}
