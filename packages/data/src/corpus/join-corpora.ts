// Several corpora as one, without a copy of their text.
import { basename, dirname, parse, resolve } from 'node:path';
import { InputError, groupBy } from '@parlance/core';
import type { DocumentEntry } from '../document.js';
import type { Trimming } from '../text/trim.js';
import { openCorpus } from './corpus-file.js';
import type { Corpus } from './corpus.js';
import { type Content, indexedCorpus } from './indexed-corpus.js';

/**
 * The documents of each corpus in turn. One without a domain gets its file's name as its domain. If corpora share
 * an id, all their ids become `file/id`. A speaker or conversation that they use in different domains becomes
 * `domain/name`. Closing the result closes them all.
 */
export function joinCorpora(corpora: readonly Corpus[]): Corpus {
  if (corpora.length === 0) throw new InputError('Name at least one corpus.');
  if (corpora.length === 1) return corpora[0];
  for (const [first, copy] of groupBy(corpora, (corpus) => corpus.hash()).values()) {
    if (copy) throw new InputError(`${first.name} and ${copy.name} are the same corpus. Name it once.`);
  }
  const names = shortNames(corpora);
  const trimming = commonTrimming(corpora.map((corpus) => corpus.trimming));
  const sources = corpora.map((corpus, source) =>
    corpus.entries.map((entry): DocumentEntry => ({
      ...entry,
      domain: entry.domain ?? names[source],
      ...(corpus.trimming.skipUtterances > trimming.skipUtterances && {
        trimming: entry.trimming ?? corpus.trimming,
      }),
    })),
  );
  keepApart(sources, 'id', (_, source) => names[source]);
  keepApart(sources, 'conversation', ({ domain }) => domain!);
  keepApart(sources, 'speaker', ({ domain }) => domain!);

  const sourceOf = Int32Array.from(sources.flatMap((entries, source) => entries.map(() => source)));
  const firstRows = sources.map((_, source) => sourceOf.indexOf(source));
  return indexedCorpus(corpora.map(({ name }) => name).join(' + '), trimming, sources.flat(), {
    async read(rows) {
      const contents = new Array<Content>(rows.length);
      for (const [source, places] of groupBy(rows.keys(), (place) => sourceOf[rows[place]])) {
        const documents = await corpora[source].read(places.map((place) => rows[place] - firstRows[source]));
        places.forEach((place, index) => (contents[place] = documents[index]));
      }
      return contents;
    },
    close: () => closeAll(corpora),
  });
}

/** Opens each file and joins them, as `joinCorpora` does. One path gives that corpus as it is. */
export async function openCorpora(paths: readonly string[]): Promise<Corpus> {
  const corpora: Corpus[] = [];
  try {
    for (const path of paths) corpora.push(await openCorpus(path));
    return joinCorpora(corpora);
  } catch (error) {
    await closeAll(corpora);
    throw error;
  }
}

async function closeAll(corpora: readonly Corpus[]): Promise<void> {
  await Promise.all(corpora.map((corpus) => corpus.close()));
}

/** These enter the corpus's hash, so they must not depend on how a path was spelt. */
function shortNames(corpora: readonly Corpus[]): string[] {
  const paths = corpora.map(({ name }) => resolve(name));
  const stems = paths.map((path) => parse(path).name);
  const choices = [
    stems,
    paths.map((path, index) => `${basename(dirname(path))}/${stems[index]}`),
    stems.map((stem, index) => `${stem} (${index + 1})`),
  ];
  return choices.find((names) => new Set(names).size === names.length)!;
}

/** What has been done to every document. */
function commonTrimming([first, ...others]: readonly Trimming[]): Trimming {
  return others.reduce((common, other) => {
    const dropped = new Set(other.scriptedLines);
    const scriptedLines = common.scriptedLines?.filter((line) => dropped.has(line));
    return {
      skipUtterances: Math.min(common.skipUtterances, other.skipUtterances),
      ...(common.maskDigits && other.maskDigits && { maskDigits: true }),
      ...(scriptedLines?.length && { scriptedLines }),
    };
  }, first);
}

/** Puts its scope before each value of a label that the sources use in different scopes. */
function keepApart(
  sources: readonly DocumentEntry[][],
  label: 'id' | 'conversation' | 'speaker',
  scopeOf: (entry: DocumentEntry, source: number) => string,
): void {
  // Within a source a value is one thing, even if it spans domains, so it takes the scope of its first document.
  const scopes = sources.map(
    (entries, source) => new Map(entries.toReversed().map((entry) => [entry[label], scopeOf(entry, source)])),
  );
  sources.forEach((entries, source) => {
    const own = scopes[source];
    const clashes = ({ [label]: value }: DocumentEntry): boolean =>
      value !== undefined && scopes.some((other) => other.has(value) && other.get(value) !== own.get(value));
    // Trials and splits are drawn in order of id, which renaming only some would change.
    for (const entry of label === 'id' && entries.some(clashes) ? entries : entries.filter(clashes)) {
      if (label === 'speaker') entry.sourceSpeaker ??= entry.speaker;
      entry[label] = `${own.get(entry[label])}/${entry[label]}`;
    }
  });
}
