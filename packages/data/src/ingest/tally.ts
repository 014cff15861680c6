// Counts documents as they pass, and says what the corpus will lack.
import type { Document } from '../document.js';
import type { IngestReport } from './report.js';

/** About fifteen words. */
const SHORT_DOCUMENT_CHARACTERS = 80;

export class Tally {
  readonly #values = {
    speaker: new Set<string>(),
    conversation: new Set<string>(),
    topic: new Set<string>(),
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
    if (utterances.length === 1 && utterances[0].length < SHORT_DOCUMENT_CHARACTERS) this.#short++;
    for (const name of ['speaker', 'conversation', 'topic'] as const) {
      if (document[name] !== undefined) this.#values[name].add(document[name]);
    }
  }

  counts(): Pick<IngestReport, 'documents' | 'speakers' | 'conversations' | 'topics' | 'utterances'> {
    const { speaker, conversation, topic } = this.#values;
    return {
      documents: this.#documents,
      speakers: speaker.size,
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
    return advice.filter(([applies]) => applies).map(([, text]) => text);
  }
}
