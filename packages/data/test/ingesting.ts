// Writes files to a scratch folder and ingests them.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../../../tools/testing/index.js';
import { ingest, openCorpus } from '../src/index.js';

const scratch = scratchFolder();

export function folderWith(files) {
  const folder = mkdtempSync(join(scratch, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function ingestPaths(paths, options = {}) {
  const out = join(folderWith({}), 'corpus.arrow');
  const report = await ingest(paths, out, options);
  const corpus = await openCorpus(out);
  const documents = await corpus.read([...corpus.entries.keys()]);
  await corpus.close();
  const speech = Object.fromEntries(documents.map(({ speaker, utterances }) => [speaker, utterances]));
  return { report, documents, speech, out, trimming: corpus.trimming };
}

export function ingestFile(name, content, options) {
  return ingestPaths([join(folderWith({ [name]: content }), name)], options);
}

export function ingestFolder(files, options) {
  return ingestPaths([folderWith(files)], options);
}

export function table(content) {
  return join(folderWith({ 'table.csv': content }), 'table.csv');
}

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
