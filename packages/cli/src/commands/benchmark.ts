// parlance benchmark
import { join } from 'node:path';
import type { TaskOptions } from '@parlance/core';
import { tableToJson } from '@parlance/eval';
import { loadBenchmark, runBenchmark } from '@parlance/experiments';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { printable } from '../format-report.js';
import type { benchmarkSpec } from '../specs/benchmark.js';
import { formatTable } from '../table.js';

export async function run(
  args: ArgumentsOf<typeof benchmarkSpec>,
  task: TaskOptions,
): Promise<CommandResult> {
  const { data, set, out, cache, device, threads, force } = args;
  const [only, skip] = [args.only, args.skip].map((names) => names?.flatMap((name) => name.split(',')));
  const config = await loadBenchmark(args.config, { data, set, only, skip });
  const { table, ...result } = await runBenchmark(config, { ...task, out, cache, device, threads, force });

  const lines = [`The report is ${result.report}.`];
  if (config.kind === 'pan') lines.push(`The answers are ${join(out, 'answers.jsonl')}.`);
  if (table) {
    const { caption = '', columns, rows } = tableToJson(table);
    const shown = rows
      .filter(({ group }) => group === rows[0].group)
      .map(({ cells }) =>
        cells.map((cell) => (typeof cell === 'string' ? printable(cell) : (cell?.value.toFixed(3) ?? '–'))),
      );
    const head = columns.map((label) => printable(label).replace(': ', '\n'));
    lines.unshift(printable(caption), formatTable(head, shown));
  }
  return { json: result, text: lines.join('\n') };
}
