// parlance inspect PATH
import { stat } from 'node:fs/promises';
import type { TaskOptions } from '@parlance/core';
import { type CorpusDescription, describeCorpus, openCorpus } from '@parlance/data';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { corpusTable } from '../corpus-table.js';
import type { inspectSpec } from '../specs/data.js';

export async function run(
  { path }: ArgumentsOf<typeof inspectSpec>,
  task: TaskOptions,
): Promise<CommandResult> {
  const found = await stat(path).catch(() => undefined);
  if (!found || found.isDirectory()) {
    const { inspectFolder } = await import('../inspect-folder.js');
    const described = await inspectFolder(path, task);
    if (described) return described;
  }
  const corpus = await openCorpus(path);
  await corpus.close();
  const description = describeCorpus(corpus);
  return {
    json: { kind: 'corpus', ...description },
    text: [corpusTable(description), ...details(description)].join('\n'),
  };
}

function details(description: CorpusDescription): string[] {
  const { wordsPerDocument: words, documentsPerSpeaker: documents, trimming } = description;
  const counts = {
    'Documents without a speaker': description.documentsWithoutSpeaker,
    "Documents that repeat another's text": description.duplicates,
    'Speakers in more than one split': description.speakersInSeveralSplits,
    'Utterances skipped at the start of each document': trimming.skipUtterances,
    'Scripted lines dropped': trimming.scriptedLines?.length ?? 0,
  };
  return [
    `Words in a document: ${words.least} to ${words.most}, median ${words.median}`,
    `Documents of a speaker: ${documents.least} to ${documents.most}, median ${documents.median}`,
    ...Object.entries(description.byDomain).map(
      ([name, own]) =>
        `Domain ${name}: ${own.documents} documents, ${own.speakers} speakers, ${own.words} words`,
    ),
    ...Object.entries(counts).flatMap(([name, count]) => (count > 0 ? [`${name}: ${count}`] : [])),
    ...(trimming.maskDigits ? ['Digits are masked'] : []),
    `Hash: ${description.hash}`,
  ];
}
