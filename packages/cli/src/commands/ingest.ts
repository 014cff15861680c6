// parlance ingest PATH... --out C.arrow
import { resolve } from 'node:path';
import { InputError, type TaskOptions, refuseOverwrite } from '@parlance/core';
import { type IngestReport, ingest, writeTrials } from '@parlance/data';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { refuseInput } from '../refuse-input.js';
import type { ingestSpec } from '../specs/data.js';

const SHOWN = 10;

export async function run(args: ArgumentsOf<typeof ingestSpec>, task: TaskOptions): Promise<CommandResult> {
  const { out, 'trials-out': trialsOut } = args;
  if (trialsOut && resolve(trialsOut) === resolve(out)) {
    throw new InputError('--out and --trials-out must be two files.');
  }
  for (const path of trialsOut ? [out, trialsOut] : [out]) {
    refuseInput(path, [...args.paths, args['speaker-map'], args.aliases, ...(args.metadata ?? [])]);
    refuseOverwrite(path, args.force);
  }
  const { pairs, ...report } = await ingest(args.paths, out, {
    ...task,
    format: args.format,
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
  });
  if (trialsOut && pairs.length > 0) await writeTrials(trialsOut, pairs);
  else if (trialsOut)
    report.notes.push(`The files hold no pairs, so ${trialsOut} was not written. Use "parlance trials".`);
  else if (pairs.length > 0)
    report.notes.push(
      `The files' ${count(pairs.length, 'pairs')} were not kept. To keep them, pass --trials-out.`,
    );
  for (const note of report.notes) task.onWarning?.(note);
  return { json: { out, ...report, pairs: pairs.length }, text: describe(report, out) };
}

function parseColumn(mapping: string): [string, string] {
  const [, field, column] = /^(\w+)=(.+)$/.exec(mapping) ?? [];
  if (!field) throw new InputError(`--column ${mapping} must be FIELD=NAME, as in speaker=agent_id.`);
  return [field, column];
}

function count(number: number, plural: string): string {
  return `${number.toLocaleString('en')} ${number === 1 ? plural.slice(0, -1) : plural}`;
}

function section(title: string, lines: string[], most = SHOWN): string[] {
  const rest = lines.length > most ? [`and ${lines.length - most} more (--json lists all)`] : [];
  return lines.length > 0 ? [title, ...[...lines.slice(0, most), ...rest].map((line) => `  ${line}`)] : [];
}

function describe(report: Omit<IngestReport, 'pairs'>, out: string): string {
  const files = Object.entries(report.files).map(([format, number]) => count(number, `${format} files`));
  const counts = (['documents', 'speakers', 'conversations', 'topics', 'utterances'] as const).map((name) =>
    count(report[name], name),
  );
  const leftOut = report.leftOut.map(
    ({ count: number, unit, reason, examples }) =>
      `${count(number, unit)}: ${reason} [${examples.join(', ')}${number > examples.length ? ', …' : ''}]`,
  );
  return [
    `Read ${files.join(', ')}.`,
    `Wrote ${out}: ${counts.join(', ')}.`,
    ...(leftOut.length > 0 ? section('Left out:', leftOut, Infinity) : ['Nothing was left out.']),
    ...section(
      'Scripted lines:',
      report.scriptedLines.map(
        ({ text, speakers }) => `${count(speakers, 'speakers')}: ${JSON.stringify(text)}`,
      ),
    ),
    ...section(
      'Names that may be one person (merge them with --aliases, a CSV of alias,speaker):',
      report.similarNames.map((names) => names.map((name) => JSON.stringify(name)).join(', ')),
    ),
  ].join('\n');
}
