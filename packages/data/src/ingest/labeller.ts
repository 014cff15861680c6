// Decides who speaks in each passage, and completes each document's labels.
import { basename, dirname } from 'node:path';
import { InputError } from '@parlance/core';
import type { DocumentLabels } from '../document.js';
import { quote } from '../files/source.js';
import { toLabel } from '../readers/labels.js';
import type { Passage } from '../readers/reader.js';
import { NumberingSurvey, isBare, isImpersonal, isNumbered, roleIn } from '../readers/voice-labels.js';
import { type Aliases, readAliases } from './aliases.js';
import { type FileIndex, indexFiles } from './file-index.js';
import { type GivenLabels, type Metadata, folderLabeller, readMetadata } from './metadata.js';
import type { PlannedFile } from './plan.js';
import type { Ledger } from './report.js';
import { type SpeakerMap, readSpeakerMap } from './speaker-tables.js';

export interface LabelOptions {
  /** CSV `file,label,speaker`, optionally `role` and `gender`: who each per-file label is. Or `id,person`, from `link`. */
  speakerMap?: string;
  /** CSV `alias,speaker`: names that are one person. With a column `same`, a row that says `no` names two people. */
  aliases?: string;
  /** CSV tables of labels, each keyed by `id`, `file`, `conversation` or `speaker`. */
  metadata?: readonly string[];
  /** What the folders above each file name, such as `topic/speaker`. */
  folders?: string;
  /**
   * `local`: every speaker name holds within one conversation only. `global`: every name is a person.
   * By default, labels such as SPEAKER_00 and Agent are local and other names global.
   */
  labels?: 'local' | 'global';
  /** The domain of every document, in place of any that a file or a table gives. */
  domain?: string;
  encoding?: string;
}

/** A document on its way in. */
export interface Draft extends Omit<Passage, 'utterances'> {
  file: PlannedFile;
  /** Its file is a transcript of several voices, or a table that names speakers, so no one name fits them all. */
  hasCompany: boolean;
  /** Its speaker was named by the user, not by the file. */
  isIdentified: boolean;
  /** Its place in the file, from 1: for a name, if it has neither an id nor a conversation. */
  ordinal: number;
  /** Of the text seen so far. */
  characters: number;
}

export class Labeller {
  /** People, as opposed to per-conversation voices. */
  readonly names = new Set<string>();
  readonly #survey = new NumberingSurvey();
  /** The documents of tables whose speaker is numbered and has no conversation, with their files. */
  readonly #fileOf = new Map<string, string>();
  readonly #numberedIds = new Set<string>();
  readonly #folderLabels = new Map<PlannedFile, GivenLabels>();
  #domain?: string;
  #voices = 0;
  #voiceExample = '';
  #speakerMap?: SpeakerMap;
  aliases?: Aliases;
  readonly #metadata: Metadata[] = [];

  private constructor(
    private readonly options: LabelOptions,
    private readonly ledger: Ledger,
  ) {}

  static async open(files: readonly PlannedFile[], options: LabelOptions, ledger: Ledger): Promise<Labeller> {
    const labeller = new Labeller(options, ledger);
    const { speakerMap, aliases, metadata = [], folders, encoding } = options;
    labeller.#domain = toLabel(options.domain, '--domain');
    if (options.domain !== undefined && labeller.#domain === undefined) {
      throw new InputError(`--domain needs a name, not ${quote(options.domain)}.`);
    }
    let index: FileIndex | undefined;
    const findFile: FileIndex = (cell) => (index ??= indexFiles(files))(cell);
    if (speakerMap) labeller.#speakerMap = await readSpeakerMap(speakerMap, findFile, encoding);
    if (aliases) labeller.aliases = await readAliases(aliases, encoding);
    for (const path of metadata) {
      const table = await readMetadata(path, findFile, encoding);
      labeller.#metadata.push(table);
      const ignored = table.ignoredColumns.map(quote).join(', ');
      if (ignored) ledger.note(`${path}: these columns are not labels, and were ignored: ${ignored}.`);
    }
    if (folders !== undefined) {
      const labelsOf = folderLabeller(folders);
      for (const file of files) labeller.#folderLabels.set(file, labelsOf(file));
    }
    return labeller;
  }

  /** Comes before parts are joined, so that two labels of one person give one document. */
  identify(passage: Passage, file: PlannedFile, hasCompany: boolean, ordinal: number): Draft {
    const { id, topic, domain, split, isPart, isLocal, line, meta } = passage;
    const conversation = passage.conversation ?? (isPart ? file.stem : undefined);
    const label = file.reader.kind === 'transcript' ? passage.speaker?.normalize('NFC') : passage.speaker;
    const known = label === undefined ? undefined : this.#speakerMap?.find(file, conversation, label);
    const name = known?.speaker ?? label;
    const speaker = name === undefined ? name : (this.aliases?.resolve(name) ?? name);
    const isIdentified = known?.speaker !== undefined || speaker !== name;
    const [gender, role] = [known?.gender ?? passage.gender, known?.role ?? passage.role];
    return {
      id,
      speaker,
      conversation,
      topic,
      domain,
      gender,
      role,
      split,
      isPart,
      isLocal,
      line,
      meta,
      file,
      hasCompany,
      isIdentified,
      ordinal,
      characters: 0,
    };
  }

  complete(draft: Draft, id: string): DocumentLabels {
    const { file, speaker: label, conversation, topic, domain, gender, role, split } = draft;
    const labels: DocumentLabels = { id, speaker: label, conversation, topic, domain, gender, role, split };
    let { isIdentified } = draft;
    const give = (given: GivenLabels | undefined, isForThisOne: boolean): void => {
      if (!given) return;
      const { speaker, ...rest } = given;
      if (speaker !== undefined && speaker !== labels.speaker && draft.hasCompany && !isForThisOne) {
        // The row is about one of the voices, and nothing says which.
        Object.assign(labels, rest, { gender: labels.gender, role: labels.role });
        this.ledger.note(
          `A folder or a metadata row names one speaker for a file with several. Use --speaker-map for those.`,
        );
        return;
      }
      Object.assign(labels, rest);
      if (speaker === undefined) return;
      labels.speaker = this.aliases?.resolve(speaker) ?? speaker;
      isIdentified = true;
    };
    const isInOwnFolder =
      file.reader.isNamedByFolder &&
      label === undefined &&
      file.name.includes('/') &&
      this.options.folders === undefined;
    give(
      isInOwnFolder
        ? { speaker: basename(dirname(file.name)).normalize('NFC') }
        : this.#folderLabels.get(file),
      false,
    );
    for (const table of this.#metadata) give(table.find(labels, file), table.isById);
    const linked = this.#speakerMap?.findById(id);
    if (linked) {
      const { speaker, role = labels.role, gender = labels.gender } = linked;
      // A voice that was an agent is one still, whoever it proves to be.
      give({ speaker, role: role ?? roleIn(label ?? ''), gender }, true);
    }
    if (this.#domain !== undefined) {
      if ((labels.domain ?? this.#domain) !== this.#domain) {
        this.ledger.note('Some documents had a domain of their own, which --domain replaced.');
      }
      labels.domain = this.#domain;
    }

    if (labels.speaker === undefined) return labels;
    if (!isIdentified && this.#isLocal(labels, labels.speaker, draft)) {
      labels.role ??= roleIn(labels.speaker);
      labels.speaker = this.#voice(labels.conversation ?? file.stem, labels.speaker);
    } else this.names.add(labels.speaker);
    return labels;
  }

  #isLocal({ id, conversation }: DocumentLabels, label: string, { file, isLocal }: Draft): boolean {
    const { kind } = file.reader;
    if (kind === 'corpus') return false;
    if (this.options.labels) return this.options.labels === 'local';
    if (isLocal || isImpersonal(label)) return true;
    const numbered = isNumbered(label);
    if (kind === 'transcript') return numbered;
    // A table that is one conversation is a transcript too.
    if (numbered && conversation === file.stem && !isBare(label)) return true;
    this.#survey.add(conversation ?? file.stem, label, numbered, conversation === file.stem);
    if (numbered) this.#numberedIds.add(id);
    if (numbered && conversation === undefined) this.#fileOf.set(id, file.stem);
    return false;
  }

  #voice(scope: string, label: string): string {
    this.#voices++;
    this.#voiceExample ||= label;
    return `${scope}/${label}`;
  }

  /** Once every document is seen: the right speaker for each, if the numbered speakers of tables prove to be local. */
  revision(): ((document: DocumentLabels) => string | undefined) | undefined {
    const { example } = this.#survey;
    if (this.#survey.startsAfresh()) {
      return ({ id, speaker, conversation }) =>
        this.#numberedIds.has(id) ? this.#voice(conversation ?? this.#fileOf.get(id)!, speaker!) : speaker;
    }
    if (example !== undefined && !/^\d+$/.test(example)) {
      this.ledger.note(
        `Speakers such as "${example}" were taken as the same person throughout, because their numbering does not ` +
          'start afresh in each conversation. If it does, pass --labels local.',
      );
    }
    return undefined;
  }

  finish(): void {
    if (this.#voices > 0 && this.options.labels !== 'local') {
      this.ledger.note(
        `Labels such as "${this.#voiceExample}" name a voice in one conversation only, so each counts as a speaker ` +
          `of its own (documents: ${this.#voices}). Say who they are with --speaker-map, which "parlance link" can write, or pass --labels global.`,
      );
    }
    const tables = {
      'the speaker map': [this.#speakerMap],
      'the alias file': [this.aliases],
      'the metadata': this.#metadata,
    };
    for (const [name, own] of Object.entries(tables)) {
      for (const row of own.flatMap((table) => table?.rows ?? [])) {
        if (!row.isUsed)
          this.ledger.leaveOut('rows', `in ${name}, but matching nothing that was read`, row.where);
      }
    }
  }
}
