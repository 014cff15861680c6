// docs/cli.md, from the same tables as --help.
import { format, resolveConfig } from 'prettier';
import type { Options } from 'yargs';
import { type CommandSpec, signatureOf } from '../../packages/cli/src/command.js';
import { commands } from '../../packages/cli/src/specs/index.js';

export const CLI_PAGE = 'docs/cli.md';

const INTRODUCTION = `# The command line

<!-- Written by \`npm run docs:cli\` from packages/cli/src/specs. Edit those. -->

Results go to stdout, and progress and warnings to stderr. Every command takes \`--help\`, and \`--json\`, with which
stdout is one JSON value and nothing else. For completion in bash or zsh, add the output of \`parlance completion\` to
\`~/.bashrc\` or \`~/.zshrc\`.

| Exit code | Meaning |
| --- | --- |
| 0 | Done |
| 1 | The work failed: training diverged, a trial failed, or the machine lacks something |
| 2 | Bad input or usage. The message names the file, line or key |
| 130, 143 | Stopped by Ctrl-C or SIGTERM. A second signal, 2 s or more later, exits without saving |`;

const code = (value: unknown): string => `\`${String(value)}\``;
const plain = (text: string): string => text.replace(/[\\|*_<`]/g, '\\$&');

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function rowOf(label: string, option: Options): string[] {
  const { type, choices, array, demandOption, default: initial, describe = '' } = option;
  const value = choices?.map(code).join(', ') ?? { string: 'text', number: 'number' }[type as string] ?? '';
  const notes = [
    demandOption && 'required',
    array && 'repeatable',
    initial !== undefined && initial !== false && `default ${code(initial)}`,
  ];
  return [code(label), [value, ...notes].filter(Boolean).join('; '), plain(describe)];
}

function sectionOf(spec: CommandSpec): string[] {
  const rows = [
    ...Object.entries(spec.positionals).map(([name, option]) => rowOf(name, option)),
    ...Object.entries(spec.options).map(([name, option]) => rowOf(`--${name}`, option)),
  ];
  const examples = spec.examples.map(([line, meaning]) => `# ${meaning}\n${line.replace('$0', 'parlance')}`);
  return [
    `## ${spec.name}`,
    `${code(`parlance ${signatureOf(spec)}`)}: ${plain(spec.summary)}.`,
    ...(rows.length > 0 ? [table(['Argument', 'Value', 'Meaning'], rows)] : []),
    ['```sh', ...examples, '```'].join('\n'),
  ];
}

export async function cliPage(): Promise<string> {
  const contents = commands.map(({ name }) => `[${name}](#${name})`).join(' · ');
  const text = [INTRODUCTION, contents, ...commands.flatMap(sectionOf)].join('\n\n');
  return format(text, { ...(await resolveConfig(CLI_PAGE)), filepath: CLI_PAGE });
}
