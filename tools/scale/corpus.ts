// Invented JSONL of any size, shaped like a telephone corpus: two speakers a conversation, one topic each.
import { appendFileSync, writeFileSync } from 'node:fs';
import { Random, range } from '@parlance/core';

export interface CorpusShape {
  documents: number;
  speakers: number;
  topics: number;
  utterances: number;
  /** A row for each utterance, with 2,000 conversations interleaved, rather than a row for each document. */
  rowPerUtterance?: boolean;
}

const INTERLEAVED_DOCUMENTS = 4000;

export function writeJsonLines(path: string, shape: CorpusShape): void {
  const random = new Random(0, 'scale');
  const word = (): string =>
    range(1 + random.below(7))
      .map(() => random.pick('etaoinshrdlucmfw'))
      .join('');
  const words = range(5000).map(word);
  // One sentence in fifty is not ASCII, which takes the slower way through decoding and writing.
  const sentences = range(50_000).map(
    (index) =>
      range(2 + random.below(20))
        .map(() => random.pick(words))
        .join(' ') + (index % 50 ? '.' : ' — café’s.'),
  );
  writeFileSync(path, '');
  let speakers: number[] = [];
  for (let start = 0; start < shape.documents; start += INTERLEAVED_DOCUMENTS) {
    const documents = range(Math.min(INTERLEAVED_DOCUMENTS, shape.documents - start)).map((offset) => {
      if (speakers.length === 0) speakers = random.shuffled(range(shape.speakers));
      const call = (start + offset) >> 1;
      return {
        labels: {
          speaker: `person-${speakers.pop()}-x`,
          conversation: `call-${call}`,
          topic: `topic-${call % shape.topics}`,
        },
        id: `side-${start + offset}`,
        utterances: Array.from({ length: shape.utterances }, () => random.pick(sentences)),
      };
    });
    const rows = shape.rowPerUtterance
      ? range(shape.utterances).flatMap((turn) =>
          documents.map(({ labels, utterances }) => ({ ...labels, text: utterances[turn] })),
        )
      : documents.map(({ id, labels, utterances }) => ({ id, ...labels, utterances }));
    appendFileSync(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  }
}
