// Reads transcripts of any format into a corpus file, by streaming.
import { rename, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError, type TaskOptions, groupBy, reportProgress, writeAtomic } from '@parlance/core';
import { openCorpus } from '../corpus/corpus-file.js';
import type { Document } from '../document.js';
import { checkEncoding } from '../files/source.js';
import { withSources } from '../files/walk.js';
import { COLUMN_ROLES, type ReadContext, type ReadOptions } from '../readers/reader.js';
import { type FormatOptions, Registry } from '../readers/registry.js';
import { countWords } from '../text/measure.js';
import { NO_TRIMMING, type Trimming, trim } from '../text/trim.js';
import type { Trial } from '../trial.js';
import { suggestedMerges, writeAliasDraft } from './aliases.js';
import { type LabelOptions, Labeller } from './labeller.js';
import { type Plan, type PlannedFile, planFiles } from './plan.js';
import { readDocuments } from './read-documents.js';
import { type IngestReport, Ledger } from './report.js';
import { type ScriptedLine, findScriptedLines } from './scripted-lines.js';
import { Tally } from './tally.js';

/** How `ingest` reads, labels and trims. */
export interface IngestOptions extends FormatOptions, ReadOptions, LabelOptions, TaskOptions {
  /** Utterances dropped from the start of every document, where people introduce themselves. */
  skipUtterances?: number;
  /** Documents with fewer words than this, once trimmed, are left out and reported. */
  minWords?: number;
  /** Every digit becomes 0. */
  maskDigits?: boolean;
  /** Drops the lines that at least this many speakers say word for word. */
  dropScripted?: number;
  /** The fewest words in a scripted line: 6 by default, because short ones such as "you know" are style. */
  scriptedWords?: number;
  /** Where to write an alias file to edit, if some names look like one person's. An existing file is never replaced. */
  aliasDraft?: string;
}

const DEFAULT_SCRIPTED_WORDS = 6;
const WHEN_IN_DOUBT =
  'Nothing was written. --preview shows how a file is understood, and --lenient reads it anyway.';

/**
 * Reads files, folders and zip archives, and writes their documents to `out`, replacing it.
 *
 * @example const report = await ingest(['calls/'], 'calls.arrow', { speakerMap: 'who.csv', skipUtterances: 5 });
 */
export async function ingest(
  paths: readonly string[],
  out: string,
  options: IngestOptions = {},
): Promise<IngestReport> {
  return withPlan(paths, out, options, async (plan, ledger) => {
    const labeller = await Labeller.open(plan.files, options, ledger);
    return writeAtomic(out, (temporary) => new Ingestion(plan, labeller, ledger, options).write(temporary));
  });
}

/** Finds the files and their readers. Archives stay open until `use` returns. */
export async function withPlan<Result>(
  paths: readonly string[],
  out: string | undefined,
  options: IngestOptions,
  use: (plan: Plan, ledger: Ledger) => Promise<Result>,
): Promise<Result> {
  checkOptions(paths, options);
  const registry = new Registry(options);
  const ledger = new Ledger();
  const { encoding, signal, speakerMap, aliases, metadata = [] } = options;
  const ownFiles = new Set(
    [out, speakerMap, aliases, ...metadata].flatMap((path) => (path ? [resolve(path)] : [])),
  );
  const onSkip = (path: string, reason: string): void => ledger.leaveOut('files', reason, path);
  return withSources(paths, { encoding, signal, onSkip }, async (found) => {
    const sources = found.filter(({ path, isNamed }) => isNamed || !ownFiles.has(resolve(path)));
    return use(await planFiles(sources, registry, options, ledger), ledger);
  });
}

function checkOptions(paths: readonly string[], options: IngestOptions): void {
  if (paths.length === 0) throw new InputError('Name at least one file or folder to ingest.');
  if (options.encoding !== undefined) checkEncoding(options.encoding);
  for (const [flag, value, least] of [
    ['--skip-utterances', options.skipUtterances, 0],
    ['--min-words', options.minWords, 0],
    ['--drop-scripted', options.dropScripted, 2],
    ['--scripted-words', options.scriptedWords, 1],
  ] as const) {
    if (value !== undefined && !(Number.isSafeInteger(value) && value >= least)) {
      throw new InputError(`${flag} must be a whole number of ${least} or more, not ${value}.`);
    }
  }
  const unknown = Object.keys(options.columns ?? {}).find(
    (name) => !COLUMN_ROLES.some((role) => role === name),
  );
  if (unknown !== undefined)
    throw new InputError(`--column cannot set "${unknown}". Use: ${COLUMN_ROLES.join(', ')}.`);
}

class Ingestion {
  #tally = new Tally();
  #scripted: ScriptedLine[] = [];
  readonly #pairs: Trial[] = [];
  readonly #dropped = new Set<string>();
  /** How the inputs that are corpora themselves were trimmed. */
  readonly #trimmedBefore = new Map<PlannedFile, Trimming>();

  constructor(
    private readonly plan: Plan,
    private readonly labeller: Labeller,
    private readonly ledger: Ledger,
    private readonly options: IngestOptions,
  ) {}

  async write(path: string): Promise<IngestReport> {
    const { writeArrow } = await import('../corpus/arrow-writer.js');
    const { plan, labeller, ledger, options } = this;
    const { skipUtterances = 0, maskDigits } = options;
    const trimming: Trimming = { skipUtterances, ...(maskDigits && { maskDigits }) };
    const documents = readDocuments(
      plan.files,
      labeller,
      (file) => this.#contextFor(file),
      `${path}.parts`,
      options,
    );
    await writeArrow(path, this.#trimmed(documents, trimming, 'by --skip-utterances'), trimming);

    // What depends on the whole corpus takes a second pass.
    const revision = labeller.revision();
    const before = this.#earlierTrimming();
    if (revision || options.dropScripted || !isDeepStrictEqual(before, NO_TRIMMING)) {
      const draft = `${path}.draft`;
      await rename(path, draft);
      const corpus = await openCorpus(draft).finally(() => rm(draft));
      try {
        const speakers = corpus.entries.map(revision ?? (({ speaker }) => speaker));
        if (options.dropScripted) {
          const least = {
            speakers: options.dropScripted,
            words: options.scriptedWords ?? DEFAULT_SCRIPTED_WORDS,
          };
          this.#scripted = await findScriptedLines(corpus, speakers, least, options);
        }
        async function* revised(): AsyncGenerator<Document[]> {
          let done = 0;
          for await (const batch of corpus.batches()) {
            yield batch.map((document) => ({ ...document, speaker: speakers[done++] }));
            await reportProgress(options, { task: 'revising', done, total: speakers.length });
          }
        }
        const scriptedLines = this.#scripted.map(({ hash }) => hash);
        const second = this.#trimmed(revised(), { skipUtterances: 0, scriptedLines }, 'scripted');
        await writeArrow(path, second, combine(before, { ...trimming, scriptedLines }));
      } finally {
        await corpus.close();
      }
    }
    labeller.finish();
    const pairs = this.#pairs.filter(({ id, left, right }) => {
      const isWhole = !this.#dropped.has(left) && !this.#dropped.has(right);
      if (!isWhole) ledger.leaveOut('pairs', 'one of the texts was left out', id ?? left);
      return isWhole;
    });
    for (const note of this.#tally.advice()) ledger.note(note);
    const people = new Map([...this.#tally.documentsOf].filter(([name]) => labeller.names.has(name)));
    const merges = suggestedMerges(people, labeller.aliases);
    const aliasDraft =
      options.aliasDraft &&
      merges.length > 0 &&
      (await writeAliasDraft(options.aliasDraft, merges, people, labeller.aliases));
    return {
      files: Object.fromEntries(
        [...groupBy(plan.files, ({ reader }) => reader.name)].map(([format, own]) => [format, own.length]),
      ),
      ...this.#tally.counts(),
      leftOut: ledger.leftOut,
      similarNames: merges.map((names) => names.toSorted()),
      ...(aliasDraft && { aliasDraft }),
      scriptedLines: this.#scripted.map(({ text, speakers }) => ({ text, speakers })),
      notes: ledger.notes,
      pairs,
    };
  }

  #contextFor(file: PlannedFile): ReadContext {
    this.ledger.refuseDoubts(WHEN_IN_DOUBT, { isFinal: false });
    return {
      ...this.ledger.contextFor(this.options, this.plan.companions),
      onPair: (pair) => this.#pairs.push(pair),
      onTrimmed: (trimming) => this.#trimmedBefore.set(file, trimming),
    };
  }

  async *#trimmed(
    batches: AsyncIterable<Document[]>,
    trimming: Trimming,
    reason: string,
  ): AsyncGenerator<Document> {
    const tally = (this.#tally = new Tally());
    const { minWords = 0 } = this.options;
    for await (const documents of batches) {
      for (const document of documents) {
        const { id, utterances: whole } = document;
        document.utterances = trim(whole, trimming);
        const cut = whole.length - document.utterances.length;
        if (cut > 0) this.ledger.leaveOut('utterances', reason, id, cut);
        if (document.utterances.length === 0) {
          this.#dropped.add(id);
          this.ledger.leaveOut('documents', cut > 0 ? 'no utterance is left after trimming' : 'no text', id);
          continue;
        }
        if (minWords > 1 && countWords(document.utterances.join(' ')) < minWords) {
          this.#dropped.add(id);
          this.ledger.leaveOut('documents', `fewer than ${minWords} words (--min-words)`, id);
          continue;
        }
        tally.add(document);
        yield document;
      }
    }
    this.ledger.refuseDoubts(WHEN_IN_DOUBT);
    if (tally.counts().documents === 0) throw new InputError(`No document is left.${this.ledger.explain()}`);
  }

  #earlierTrimming(): Trimming {
    const [first, ...others] = this.plan.files;
    const trimmingOf = (file: PlannedFile): Trimming => this.#trimmedBefore.get(file) ?? NO_TRIMMING;
    const odd = others.find((file) => !isDeepStrictEqual(trimmingOf(file), trimmingOf(first)));
    if (odd) {
      throw new InputError(
        `${first.path} and ${odd.path} were trimmed differently, and a corpus records one trimming. ` +
          'Ingest the raw transcripts together, or each with the same options first.',
      );
    }
    return trimmingOf(first);
  }
}

function combine(first: Trimming, second: Trimming): Trimming {
  const scriptedLines = [
    ...new Set([first, second].flatMap((trimming) => trimming.scriptedLines ?? [])),
  ].sort();
  return {
    skipUtterances: first.skipUtterances + second.skipUtterances,
    ...((first.maskDigits || second.maskDigits) && { maskDigits: true }),
    ...(scriptedLines.length > 0 && { scriptedLines }),
  };
}
