// Encodes documents' utterances for Arrow, and measures them as `measureText` does. Most of an ingest is spent here,
// so ASCII is copied and counted in one pass.
import { type Data, Utf8, makeData } from 'apache-arrow';
import { type TextMeasures, countWords, hashText } from '../text/measure.js';

const SPACE = 0x20;
const LAST_ASCII = 0x7f;

export function utteranceColumn(documents: readonly (readonly string[])[]): {
  column: Data<Utf8>;
  measures: TextMeasures[];
} {
  let [length, characters, longest] = [0, 0, 0];
  for (const utterances of documents) {
    const before = characters + length;
    length += utterances.length;
    for (const utterance of utterances) characters += utterance.length;
    longest = Math.max(longest, characters + length - before);
  }
  // UTF-8 takes at most three bytes for a UTF-16 unit. `joined` is one document, with a NUL after each utterance.
  const [data, joined] = [Buffer.allocUnsafe(3 * characters), Buffer.allocUnsafe(3 * longest)];
  const valueOffsets = new Int32Array(length + 1);
  let row = 0;
  const measures = documents.map((utterances): TextMeasures => {
    let [wordCount, at] = [0, 0];
    for (const utterance of utterances) {
      const start = valueOffsets[row];
      let size = utterance.length;
      let words = copyAscii(utterance, data, start, joined, at);
      if (words < 0) {
        size = data.write(utterance, start);
        data.copy(joined, at, start, start + size);
        words = countWords(utterance);
      }
      wordCount += words;
      valueOffsets[++row] = start + size;
      joined[at + size] = 0;
      at += size + 1;
    }
    const textHash = hashText(joined.subarray(0, Math.max(at - 1, 0)));
    return { utteranceCount: utterances.length, wordCount, textHash };
  });
  const column = makeData({
    type: new Utf8(),
    length,
    valueOffsets,
    data: data.subarray(0, valueOffsets[length]),
  });
  return { column, measures };
}

/** Copies the text to both places, and gives its number of words, or -1 if it is not ASCII. */
function copyAscii(text: string, one: Uint8Array, oneAt: number, other: Uint8Array, otherAt: number): number {
  let words = 0;
  let wasInk = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > LAST_ASCII) return -1;
    one[oneAt + index] = code;
    other[otherAt + index] = code;
    const isInk = (SPACE - code) >>> 31;
    words += isInk & ~wasInk;
    wasInk = isInk;
  }
  return words;
}
