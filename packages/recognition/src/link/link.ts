// Who is who across recordings: groups a corpus's voices into people.
import { createHash } from 'node:crypto';
import { InputError, type TaskOptions, groupBy, range } from '@parlance/core';
import type { Corpus, DocumentEntry, Split } from '@parlance/data';
import { guardText, writeCsv } from '@parlance/data/internal';
import type { Model } from '@parlance/models';
import { type Voice, isTelling, nameOf, requireCalibration, voiceOf } from '../evidence/voice.js';
import { type Consensus, consensus } from './consensus.js';
import { constraintsOf } from './constraints.js';
import { pairTable } from './pair-table.js';
import { samplePartitions } from './sampler.js';

/** Options of `link`. */
export interface LinkOptions extends TaskOptions {
  /** Links only this split. */
  split?: Split;
  /** The diariser may give one person two labels in a recording, so two voices of one recording may be joined. */
  splitVoices?: boolean;
  /** Takes no notice of the names that the corpus has. */
  blind?: boolean;
  /** A voice is left alone unless it is at least this likely to be the person: 0.5 by default. */
  minProbability?: number;
  seed?: number;
}

/** Who one voice is, and how sure that is. */
export interface VoiceLink {
  id: string;
  /** A name from the corpus, a new `person-…`, or for a voice that is alone a `voice-…` of its own. */
  person: string;
  /**
   * For a linked voice, that it is this person. For a voice alone, that nobody else in the corpus is its speaker.
   * 1 for a named voice, and absent for an unusable one.
   */
  probability?: number;
  /** `unusable`: too short, or too unlike the model's texts, to be matched. It is alone too. */
  status: 'named' | 'linked' | 'alone' | 'unusable';
  /** How many voices the person has. */
  voices: number;
  conversation?: string;
}

const MAX_VOICES = 50_000;

/**
 * Gives one link for each document, in the corpus's order. It needs no threshold and no number of people.
 *
 * @example
 * const links = await link(model, await openCorpus('meetings.arrow'));
 * await writeLinks('links.csv', links);
 */
export async function link(model: Model, corpus: Corpus, options: LinkOptions = {}): Promise<VoiceLink[]> {
  const { split, minProbability = 0.5, seed = 0 } = options;
  requireCalibration(model);
  if (!(minProbability > 0 && minProbability <= 1)) {
    throw new InputError(`The least probability must be above 0 and at most 1, not ${minProbability}.`);
  }
  const rows = split ? corpus.rowsIn(split) : range(corpus.entries.length);
  if (rows.length === 0)
    throw new InputError(`${corpus.name} has no ${split ? `${split} split` : 'documents'}.`);
  if (rows.length > MAX_VOICES) {
    throw new InputError(
      `${corpus.name} has ${rows.length} voices, and the limit is ${MAX_VOICES}. Link it in parts.`,
    );
  }
  const entries = rows.map((row) => corpus.entries[row]);
  const names = entries.map((entry) => (options.blind ? undefined : nameOf(entry)));
  for (const warning of corpusWarnings(entries, names)) options.onWarning?.(warning);

  const voices: Voice[] = [];
  for await (const { vectors, conditions } of model.embedCorpus(corpus, rows, options)) {
    voices.push(...vectors.map((vector, index) => voiceOf(model, vector, conditions[index])));
  }
  const usable = range(rows.length).filter((index) => isTelling(model, voices[index]));
  if (usable.length < rows.length) {
    options.onWarning?.(
      `${rows.length - usable.length} of the ${rows.length} voices are too short, or too unlike the model's texts, to be matched.`,
    );
  }

  const conversations = entries.map(({ conversation }) => (options.splitVoices ? undefined : conversation));
  const constraints = constraintsOf(conversations, names, usable);
  const task = { ...options, seed };
  const pairs = await pairTable(
    model,
    usable.map((index) => voices[index]),
    constraints.recordings,
    task,
  );
  const samples = await samplePartitions(pairs, constraints, task);
  return linksOf(entries, names, usable, consensus(samples, constraints, minProbability));
}

function corpusWarnings(entries: readonly DocumentEntry[], names: readonly (string | undefined)[]): string[] {
  const warnings: string[] = [];
  if (!names.includes(undefined)) {
    warnings.push(
      'Every voice has a name already, so there is nothing to link. --blind sets the names aside.',
    );
  }
  if (new Set(entries.map(({ domain }) => domain)).size > 1) {
    warnings.push(
      'The corpus has several domains. A person who speaks in two of them will often come out as two.',
    );
  }
  return warnings;
}

function linksOf(
  entries: readonly DocumentEntry[],
  names: readonly (string | undefined)[],
  usable: readonly number[],
  { groups, probabilities }: Consensus,
): VoiceLink[] {
  const links = entries.map(({ id, conversation }, index): VoiceLink => {
    const name = names[index];
    const known =
      name === undefined
        ? ({ person: '', status: 'unusable' } as const)
        : ({ person: name, status: 'named', probability: 1 } as const);
    return { id, ...known, voices: 1, conversation };
  });
  // The tag keeps apart the new people of different runs, should their corpora be joined later.
  const tag = createHash('sha256')
    .update(JSON.stringify([entries.map(({ id, textHash }) => [id, textHash]), groups]))
    .digest('hex')
    .slice(0, 6);
  let people = 0;
  for (const group of groups.toSorted((one, other) => other.length - one.length)) {
    const name = group.map((voice) => names[usable[voice]]).find((found) => found !== undefined);
    const person = name ?? (group.length > 1 ? `person-${++people}-${tag}` : '');
    for (const voice of group.filter((voice) => names[usable[voice]] === undefined)) {
      Object.assign(links[usable[voice]], {
        person,
        status: person ? 'linked' : 'alone',
        probability: probabilities[voice],
      });
    }
  }
  links.forEach((found, index) => (found.person ||= `voice-${index + 1}-${tag}`));
  for (const own of groupBy(links, ({ person }) => person).values())
    for (const found of own) found.voices = own.length;
  return links;
}

/** CSV that starts `id,person,probability`, which `ingest --speaker-map` takes. */
export async function writeLinks(path: string, links: readonly VoiceLink[]): Promise<void> {
  await writeCsv(path, ['id', 'person', 'probability', 'status', 'voices'], links, (found) => [
    guardText(found.id),
    guardText(found.person),
    found.probability?.toFixed(3) ?? '',
    found.status,
    String(found.voices),
  ]);
}
