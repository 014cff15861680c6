// AdHominem's words, characters and topics, and their rows in the embedding tables.
import { z } from 'zod';
import { jsonFileOf } from '../../stored-values.js';

export const VOCABULARY_FILE = 'vocabulary.json';

export const PADDING_ID = 0;
export const UNKNOWN_ID = 1;
const RESERVED_IDS = 2;

/** The content of vocabulary.json. */
export interface VocabularyLists {
  words: string[];
  characters: string[];
  /** Empty without the topic prefix. */
  topics: string[];
}

const list = z.array(z.string());
const listsSchema = z.object({ words: list, characters: list, topics: list });

export function readVocabulary(files: Record<string, string>): AdhominemVocabulary {
  return new AdhominemVocabulary(jsonFileOf({ files }, VOCABULARY_FILE, listsSchema));
}

function idsFrom(first: number, entries: string[]): Map<string, number> {
  return new Map(entries.map((entry, index) => [entry, first + index]));
}

/**
 * Rows of the word table: padding, the unknown word, the words, the unknown topic, the topics.
 * Rows of the character table: padding, the unknown character, the characters.
 */
export class AdhominemVocabulary {
  readonly wordRows: number;
  readonly characterRows: number;
  readonly #words: Map<string, number>;
  readonly #characters: Map<string, number>;
  readonly #topics: Map<string, number>;
  readonly #unknownTopicId: number;

  constructor(readonly lists: VocabularyLists) {
    this.#words = idsFrom(RESERVED_IDS, lists.words);
    this.#characters = idsFrom(RESERVED_IDS, lists.characters);
    this.#unknownTopicId = RESERVED_IDS + lists.words.length;
    this.#topics = idsFrom(this.#unknownTopicId + 1, lists.topics);
    this.wordRows = this.#unknownTopicId + 1 + lists.topics.length;
    this.characterRows = RESERVED_IDS + lists.characters.length;
  }

  hasWord(word: string): boolean {
    return this.#words.has(word);
  }

  wordId(word: string): number {
    return this.#words.get(word) ?? UNKNOWN_ID;
  }

  characterId(character: string): number {
    return this.#characters.get(character) ?? UNKNOWN_ID;
  }

  topicId(topic: string | undefined): number {
    return (topic === undefined ? undefined : this.#topics.get(topic)) ?? this.#unknownTopicId;
  }
}
