// The entry point: turns the command specs into a yargs parser.
import { readFileSync } from 'node:fs';
import yargs, { type Argv, type Options, type PositionalOptions } from 'yargs';
import { hideBin } from 'yargs/helpers';
import type { CommandSpec } from './command.js';
import { commands } from './specs/index.js';

const USAGE_EXIT_CODE = 2;

function signatureOf({ name, positionals }: CommandSpec): string {
  const slots = Object.entries(positionals).map(([key, { array, demandOption }]) => {
    const slot = array ? `${key}..` : key;
    return demandOption ? `<${slot}>` : `[${slot}]`;
  });
  return [name, ...slots].join(' ');
}

/** yargs lets through missing values, repeated flags and numbers that are not numbers. */
function checked(name: string, option: Options): Options {
  if (option.type === 'boolean') return option;
  const coerce = (value: unknown): unknown => {
    if (Array.isArray(value) && !option.array) throw new Error(`--${name} is given more than once.`);
    if ([value].flat().some(Number.isNaN)) throw new Error(`--${name} needs a number.`);
    if (value === '') throw new Error(`--${name} needs a value.`);
    return option.coerce ? option.coerce(value) : value;
  };
  return { requiresArg: true, ...option, coerce };
}

function describe(parser: Argv, spec: CommandSpec): Argv {
  for (const [name, option] of Object.entries(spec.positionals))
    parser.positional(name, option as PositionalOptions);
  for (const [name, option] of Object.entries(spec.options)) parser.option(name, checked(name, option));
  for (const [line, meaning] of spec.examples) parser.example(line, meaning);
  return parser;
}

const manifest = readFileSync(new URL('../package.json', import.meta.url), 'utf8');
const parser = yargs(hideBin(process.argv))
  .scriptName('parlance')
  .usage(
    'Did the same person speak both transcripts? Train and evaluate models that tell.\n\n$0 <command> [options]',
  )
  .version((JSON.parse(manifest) as { version: string }).version)
  .parserConfiguration({ 'greedy-arrays': false, 'dot-notation': false, 'camel-case-expansion': false })
  .option('json', { type: 'boolean', describe: 'Print the result as one JSON value' })
  .detectLocale(false)
  .wrap(Math.min(110, process.stdout.columns ?? 110));

for (const spec of commands) {
  parser.command(
    signatureOf(spec),
    spec.summary,
    (command) => describe(command, spec),
    async (args) => {
      const { execute } = await import('./execute.js');
      process.exitCode = await execute(spec.name, args);
    },
  );
}

await parser
  .completion('completion', 'Print a bash or zsh completion script')
  .demandCommand(1, 'Name a command.')
  .recommendCommands()
  .strict()
  .fail((message) => {
    process.stderr.write(`error: ${message}\nRun with --help for usage.\n`);
    process.exit(USAGE_EXIT_CODE);
  })
  .parseAsync();
