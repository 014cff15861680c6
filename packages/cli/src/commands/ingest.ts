// parlance ingest PATH... --out C.arrow
import { resolve } from 'node:path';
import { InputError, type TaskOptions, refuseOverwrite } from '@parlance/core';
import { type IngestOptions, type Reader, ingest, previewIngest, writeTrials } from '@parlance/data';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { count, describeIngest, describePreview } from '../ingest-text.js';
import { refuseInput } from '../refuse-input.js';
import type { ingestSpec } from '../specs/data.js';

type Arguments = ArgumentsOf<typeof ingestSpec>;

export async function run(args: Arguments, task: TaskOptions): Promise<CommandResult> {
  const { out, 'trials-out': trialsOut } = args;
  const options = { ...optionsOf(args, task), readers: await readersIn(args.plugin ?? []) };
  if (args.preview) {
    const preview = await previewIngest(args.paths, options);
    return { json: preview, text: describePreview(preview) };
  }
  if (out === undefined)
    throw new InputError('Missing required argument: out. Name the corpus to write, or pass --preview.');
  if (trialsOut && resolve(trialsOut) === resolve(out)) {
    throw new InputError('--out and --trials-out must be two files.');
  }
  for (const path of trialsOut ? [out, trialsOut] : [out]) {
    refuseInput(path, [...args.paths, args['speaker-map'], args.aliases, ...(args.metadata ?? [])]);
    refuseOverwrite(path, args.force);
  }
  const aliasDraft = `${out.replace(/\.arrow$/i, '')}.aliases.csv`;
  const { pairs, ...report } = await ingest(args.paths, out, { ...options, aliasDraft });
  if (trialsOut && pairs.length > 0) await writeTrials(trialsOut, pairs);
  else if (trialsOut)
    report.notes.push(`The files hold no pairs, so ${trialsOut} was not written. Use "parlance trials".`);
  else if (pairs.length > 0)
    report.notes.push(
      `The files' ${count(pairs.length, 'pairs')} were not kept. To keep them, pass --trials-out.`,
    );
  for (const note of report.notes) task.onWarning?.(note);
  return { json: { out, ...report, pairs: pairs.length }, text: describeIngest(report, out) };
}

function optionsOf(args: Arguments, task: TaskOptions): IngestOptions {
  return {
    ...task,
    format: args.format,
    lenient: args.lenient,
    encoding: args.encoding,
    columns: Object.fromEntries((args.column ?? []).map(parseColumn)),
    rows: args.rows,
    speakerMap: args['speaker-map'],
    aliases: args.aliases,
    metadata: args.metadata,
    folders: args.folders,
    domain: args.domain,
    labels: args.labels,
    unnamed: args.unnamed,
    skipUtterances: args['skip-utterances'],
    minWords: args['min-words'],
    maskDigits: args['mask-digits'],
    dropScripted: args['drop-scripted'],
    scriptedWords: args['scripted-words'],
  };
}

async function readersIn(paths: readonly string[]): Promise<Record<string, Reader>> {
  if (paths.length === 0) return {};
  const { loadPlugins } = await import('@parlance/models/internal');
  const readers: Record<string, Reader> = {};
  for (const { path, parts } of await loadPlugins<{ readers?: Record<string, Reader> }>(paths)) {
    if (!parts.readers) throw new InputError(`The plugin ${path} has no readers in its default export.`);
    const repeated = Object.keys(parts.readers).find((name) => Object.hasOwn(readers, name));
    if (repeated)
      throw new InputError(`Two plugins have a reader named "${repeated}". Rename the one in ${path}.`);
    Object.assign(readers, parts.readers);
  }
  return readers;
}

function parseColumn(mapping: string): [string, string] {
  const [, field, column] = /^(\w+)=(.+)$/.exec(mapping) ?? [];
  if (!field) throw new InputError(`--column ${mapping} must be FIELD=NAME, as in speaker=agent_id.`);
  return [field, column];
}
