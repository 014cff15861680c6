// Reads fastText's text format: an optional line "count size", then one "word value value …" line for each word.
import { createReadStream, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { createGunzip } from 'node:zlib';
import { InputError, type TaskOptions, reportProgress } from '@parlance/core';
import type { TensorData } from '@parlance/engine';
import type { AdhominemVocabulary } from './vocabulary.js';

/** Overwrites the rows of `table` whose words the file holds, and returns how many. Streams the file. */
export async function copyWordVectors(
  path: string,
  vocabulary: AdhominemVocabulary,
  table: TensorData,
  options: TaskOptions,
): Promise<number> {
  if (!existsSync(path)) throw new InputError(`encoder.wordVectors: ${path} does not exist.`);
  const size = table.shape[1];
  const file = createReadStream(path);
  const input = path.endsWith('.gz') ? file.pipe(createGunzip()) : file;
  const found = new Set<string>();
  let lineNumber = 0;
  try {
    for await (const raw of createInterface({ input, crlfDelay: Infinity })) {
      const line = raw.trim(); // Also drops a byte-order mark.
      if (++lineNumber % 50_000 === 0)
        await reportProgress(options, { task: 'reading word vectors', done: lineNumber });
      const word = line.slice(0, line.indexOf(' '));
      const isHeader = lineNumber === 1 && /^\d+ \d+$/.test(line);
      if (isHeader || !vocabulary.hasWord(word) || found.has(word)) continue;
      const values = line.split(/ +/).slice(1).map(Number);
      if (!values.every(Number.isFinite))
        throw new InputError(`${path}, line ${lineNumber}: a value is not a number.`);
      if (values.length !== size) {
        throw new InputError(
          `${path}, line ${lineNumber}: the vector has ${values.length} values, but encoder.wordSize is ${size}.`,
        );
      }
      table.values.set(values, vocabulary.wordId(word) * size);
      found.add(word);
      if (found.size === vocabulary.lists.words.length) break;
    }
  } finally {
    file.destroy();
  }
  if (found.size === 0)
    throw new InputError(`${path} holds none of the vocabulary's words. It should be a fastText .vec file.`);
  return found.size;
}
