// What `ingest` prints.
import type { IngestPreview, IngestReport } from '@parlance/data';

const SHOWN = 10;
const TEXT_SHOWN = 100;

export function count(number: number, plural: string): string {
  return `${number.toLocaleString('en')} ${number === 1 ? plural.slice(0, -1) : plural}`;
}

function section(title: string, lines: string[], most = SHOWN): string[] {
  const rest = lines.length > most ? [`and ${lines.length - most} more (--json lists all)`] : [];
  return lines.length > 0 ? [title, ...[...lines.slice(0, most), ...rest].map((line) => `  ${line}`)] : [];
}

function leftOutLines(leftOut: IngestReport['leftOut']): string[] {
  return leftOut.map(
    ({ count: number, unit, reason, examples }) =>
      `${count(number, unit)}: ${reason} [${examples.join(', ')}${number > examples.length ? ', …' : ''}]`,
  );
}

export function describeIngest(report: Omit<IngestReport, 'pairs'>, out: string): string {
  const files = Object.entries(report.files).map(([format, number = 0]) => count(number, `${format} files`));
  const counts = (['documents', 'speakers', 'conversations', 'topics', 'utterances'] as const).map((name) =>
    count(report[name], name),
  );
  const leftOut = leftOutLines(report.leftOut);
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
      `Names that may be one person (check ${report.aliasDraft}, write no where they are two, and pass it to --aliases):`,
      report.similarNames.map((names) => names.map((name) => JSON.stringify(name)).join(', ')),
    ),
  ].join('\n');
}

export function describePreview({ formats, leftOut, notes }: IngestPreview): string {
  const blocks = formats.map(({ format, files, path, lines, notes: own, problems, leftOut: lost }) => [
    `${path} (${format}${files > 1 ? `, the first of ${count(files, 'files')}` : ''})`,
    ...lines.map(({ line, conversation, speaker, isLocal, leftOut: reason, text }) => {
      const voice =
        speaker === undefined ? 'no speaker' : `${JSON.stringify(speaker)}${isLocal ? ' (local)' : ''}`;
      const who = reason
        ? `left out: ${reason}`
        : `${voice}${conversation === undefined ? '' : ` in ${JSON.stringify(conversation)}`}`;
      const said = text.length > TEXT_SHOWN ? `${text.slice(0, TEXT_SHOWN)}…` : text;
      return `${String(line ?? '').padStart(6)}  ${who} | ${JSON.stringify(said)}`;
    }),
    ...section('Left out:', leftOutLines(lost), Infinity),
    ...own.map((note) => `Note: ${note}`),
    ...problems.map((problem) => `Would be refused: ${problem}`),
  ]);
  const last = [
    ...section('Not read:', leftOutLines(leftOut), Infinity),
    ...notes.map((note) => `Note: ${note}`),
    'Nothing was written.',
  ];
  return [...blocks, last].map((lines) => lines.join('\n')).join('\n\n');
}
