// A command has two halves. Its spec (in specs/) is a plain table that feeds --help, completion and the docs.
// Its `run` (in commands/<name>.ts) is loaded only when the command is used, so that --help stays quick.
import type { TaskOptions } from '@parlance/core';
import type { InferredOptionTypes, Options } from 'yargs';

export interface CommandSpec {
  name: string;
  summary: string;
  /** In order. `array: true` takes the rest; `demandOption: true` makes one required. */
  positionals: Record<string, Options>;
  options: Record<string, Options>;
  /** Pairs of a command line and what it does. */
  examples: readonly (readonly [string, string])[];
}

/** The parsed arguments of a command, by the names in its spec. */
export type ArgumentsOf<Spec extends CommandSpec> = InferredOptionTypes<
  Spec['positionals'] & Spec['options']
>;

export interface CommandResult {
  /** Printed with --json. */
  json: unknown;
  /** Printed otherwise. */
  text: string;
  exitCode?: number;
  /** Nothing is printed, because another process prints the same result. */
  isQuiet?: boolean;
}

export interface CommandModule {
  run: (args: unknown, task: TaskOptions) => Promise<CommandResult>;
}

/** Such as `runs <action> [folders..]`. */
export function signatureOf({ name, positionals }: CommandSpec): string {
  const slots = Object.entries(positionals).map(([key, { array, demandOption }]) => {
    const slot = array ? `${key}..` : key;
    return demandOption ? `<${slot}>` : `[${slot}]`;
  });
  return [name, ...slots].join(' ');
}
