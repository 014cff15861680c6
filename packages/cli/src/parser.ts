// Turns the command specs into a yargs parser, with its help and shell completion.
import { readFileSync } from 'node:fs';
import yargs, {
  type Argv,
  type FallbackCompletionFunction,
  type Options,
  type PositionalOptions,
} from 'yargs';
import { type CommandSpec, signatureOf } from './command.js';
import { commands } from './specs/index.js';

const HELP_WIDTH = 120;

export interface ParserActions {
  run: (name: string, args: Record<string, unknown>) => void | Promise<void>;
  refuse: (message: string) => never;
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
  for (const [name, option] of Object.entries(spec.options))
    parser.option(name, { group: 'Options:', ...checked(name, option) });
  // Above the command and not beside it, where a long command would be wrapped and could not be pasted.
  for (const [line, meaning] of spec.examples) parser.example(`# ${meaning}\n${line}`, '');
  return parser;
}

/** Offers flags only after a dash. With nothing on offer, the shell completes file names. */
const complete: FallbackCompletionFunction = (current, _, completeAsUsual, done) => {
  completeAsUsual((_, words = []) => {
    done(words.filter((word) => current.startsWith('-') || !word.startsWith('-')));
  });
};

export function createParser(words: string[], { run, refuse }: ParserActions): Argv {
  const manifest = readFileSync(new URL('../package.json', import.meta.url), 'utf8');
  const parser = yargs(words[0] === 'help' ? [...words.slice(1), '--help'] : words)
    .scriptName('parlance')
    .usage(
      'Did the same person speak both transcripts? Train and evaluate models that tell.\n\n$0 <command> [options]',
    )
    .version((JSON.parse(manifest) as { version: string }).version)
    .alias('help', 'h')
    .parserConfiguration({ 'greedy-arrays': false, 'dot-notation': false, 'camel-case-expansion': false })
    .option('json', { type: 'boolean', describe: 'Print the result as one JSON value' })
    .example('# Train and test a small model\n$0 demo', '')
    .example("# See a command's options and examples\n$0 train --help", '')
    .detectLocale(false)
    .wrap(Math.min(HELP_WIDTH, process.stdout.columns || HELP_WIDTH));

  for (const spec of commands) {
    parser.command(
      signatureOf(spec),
      spec.summary,
      (command) => describe(command, spec),
      (args) => run(spec.name, args),
    );
  }
  const named = commands.find(({ name }) => name === words[0]);
  const advice = named
    ? `Usage: parlance ${signatureOf(named)} [options]. See \`parlance ${named.name} --help\`.`
    : 'See `parlance --help`.';
  return parser
    .completion('completion', 'Print a bash or zsh completion script', complete)
    .demandCommand(1, 'Name a command.')
    .recommendCommands()
    .strict()
    .fail((message) => refuse(`${message}\n${advice}`));
}
