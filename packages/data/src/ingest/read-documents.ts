// From files to labelled documents, untrimmed, one at a time.
import type { Readable } from 'node:stream';
import { InputError, type TaskOptions, reportProgress, sum } from '@parlance/core';
import type { Document } from '../document.js';
import { placeOf, quote } from '../files/source.js';
import { LIMITS, describeLimit } from '../limits.js';
import type { Passage, ReadContext } from '../readers/reader.js';
import { Gatherer } from './gatherer.js';
import type { Draft, Labeller } from './labeller.js';
import type { PlannedFile } from './plan.js';

const MEGABYTE = 1e6;
const SHARED_LABELS = ['topic', 'domain', 'gender', 'role', 'split'] as const;

export async function* readDocuments(
  files: readonly PlannedFile[],
  labeller: Labeller,
  contextFor: (file: PlannedFile) => ReadContext,
  spillPath: string,
  task: TaskOptions,
): AsyncGenerator<Document[]> {
  const ids = new Set<string>();
  const finish = (head: Draft, utterances: string[]): Document => {
    const { file, conversation, speaker, meta } = head;
    const ownName = speaker === undefined ? conversation : `${conversation}/${speaker}`;
    const id = head.id ?? (head.isPart ? ownName! : `${file.stem}/${head.ordinal}`);
    if (ids.has(id)) {
      throw new InputError(
        `${placeOf(file, head.line)}: another document already has the id ${quote(id)}. Make the ids distinct, ` +
          'or, if the rows are utterances, pass --rows utterances.',
      );
    }
    ids.add(id);
    return Object.assign(labeller.complete(head, id), { utterances, meta });
  };

  const gatherer = new Gatherer<Draft>(spillPath);
  const total = Math.ceil(sum(files.map(({ size }) => size)) / MEGABYTE);
  let bytesDone = 0;
  try {
    for (const file of files) {
      const { reader } = file;
      const context = contextFor(file);
      let stream: (Readable & { bytesRead?: number }) | undefined;
      const watched = { ...file, open: async () => (stream = await file.open()) };
      let ordinal = 0;
      for await (const passages of reader.read(watched, context)) {
        const isDialogue =
          reader.kind === 'transcript' && passages.some(({ speaker }) => speaker !== passages[0].speaker);
        const documents: Document[] = [];
        for (const passage of passages) {
          const hasCompany = reader.kind === 'transcript' ? isDialogue : passage.speaker !== undefined;
          const own = labeller.identify(passage, file, hasCompany, ++ordinal);
          const group = own.isPart ? gatherer.groupOf(own.conversation!, own.speaker, own) : undefined;
          const head = group?.head ?? own;
          if (head !== own) joinLabels(head, own, context);
          checkSize(head, passage);
          if (group) gatherer.add(group, passage.utterances);
          else documents.push(finish(own, passage.utterances));
        }
        yield documents;
        const done = Math.floor((bytesDone + (stream?.bytesRead ?? 0)) / MEGABYTE);
        await reportProgress(task, { task: 'reading (MB)', done, total });
      }
      if (ordinal === 0 && reader.kind !== 'corpus') context.leaveOut('files', 'no speech', file.path);
      bytesDone += file.size;
    }
    const gathered = gatherer.size;
    let done = 0;
    for (const [head, utterances] of gatherer.drain()) {
      yield [finish(head, utterances)];
      if (++done % 256 === 0) await reportProgress(task, { task: 'writing', done, total: gathered });
    }
  } finally {
    gatherer.close();
  }
}

function joinLabels(head: Draft, part: Draft, context: ReadContext): void {
  // An id or extra columns describe the document only while one row is all of it.
  head.meta = undefined;
  head.isIdentified ||= part.isIdentified;
  if (head.id !== part.id) {
    head.id = undefined;
    context.note(
      'Rows with one conversation and speaker were joined into one document, without their ids. To keep them apart, pass --rows documents.',
    );
  }
  if (head.file !== part.file)
    context.note('A conversation id is used in several files, and was taken as one conversation.');
  const { topic, domain, gender, role, split } = part;
  const isSame =
    topic === head.topic && domain === head.domain && gender === head.gender && role === head.role;
  if (isSame && split === head.split) return;
  for (const name of SHARED_LABELS) {
    if (part[name] === undefined || part[name] === head[name]) continue;
    if (head[name] === undefined) Object.assign(head, { [name]: part[name] });
    else context.note(`The ${name} changes within a speaker's part of a conversation. The first was kept.`);
  }
}

function checkSize(head: Draft, { utterances, line }: Passage): void {
  for (const utterance of utterances) head.characters += utterance.length;
  if (head.characters <= LIMITS.document) return;
  throw new InputError(
    `${placeOf(head.file, line)}: the document is longer than the limit of ${describeLimit(LIMITS.document)}. Cut it into several.`,
  );
}
