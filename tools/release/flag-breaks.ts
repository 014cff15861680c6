// Finds the changes to commands, flags and JSON output that would break a script written against a release.
import type { Options } from 'yargs';
import type { CommandSpec } from '../../packages/cli/src/command.js';

type Flags = Record<string, Options>;
export type Commands = Record<string, { positionals: Flags; options: Flags }>;

/** What a script can depend on, without the help texts. */
export function describeCommands(specs: readonly CommandSpec[]): Commands {
  const describe = (flags: Flags): Flags =>
    Object.fromEntries(
      Object.entries(flags).map(([name, flag]) => {
        const { type, choices, array, demandOption, conflicts, implies } = flag;
        return [name, { type, choices, array, demandOption, conflicts, implies, default: flag.default }];
      }),
    );
  return Object.fromEntries(
    specs.map(({ name, positionals, options }) => [
      name,
      { positionals: describe(positionals), options: describe(options) },
    ]),
  );
}

export function flagBreaks(released: Commands, current: Commands): string[] {
  return Object.entries(released).flatMap(([command, before]) => {
    const after = current[command];
    if (!after) return [`${command} is gone`];
    // A script gives positionals by their place, whatever they are called.
    const byPlace = (flags: Flags): Flags => ({ ...Object.values(flags) }) as unknown as Flags;
    return [
      ...groupBreaks(byPlace(before.positionals), byPlace(after.positionals)).map(
        (line) => `${command} positional ${line}`,
      ),
      ...groupBreaks(before.options, after.options).map((line) => `${command} --${line}`),
    ];
  });
}

function groupBreaks(before: Flags, after: Flags): string[] {
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    const [old, now] = [before[name], after[name]];
    if (!now) return [`${name} is gone`];
    if (now.demandOption && !old?.demandOption) return [`${name} is now required`];
    if (!old) return [];
    const gained = (rule: 'conflicts' | 'implies'): unknown[] =>
      [now[rule] ?? []].flat().filter((other) => ![old[rule]].flat().includes(other));
    const problems = {
      'has another type': old.type !== undefined && now.type !== old.type,
      'has another default': old.default !== undefined && now.default !== old.default,
      'takes only one value': old.array && !now.array,
      'has lost a choice': now.choices && !old.choices?.every((choice) => now.choices!.includes(choice)),
      'excludes another flag': gained('conflicts').some((other) => String(other) in before),
      'needs another flag': gained('implies').length > 0,
    };
    return Object.entries(problems).flatMap(([problem, isSo]) => (isSo ? [`${name} ${problem}`] : []));
  });
}

/** Each path to a value in a JSON result with its type, such as `levels[].auc.value: number`. */
export function fieldsOf(value: unknown, path = ''): string[] {
  if (value === null) return [];
  if (Array.isArray(value)) return [...new Set(value.flatMap((item) => fieldsOf(item, `${path}[]`)))];
  if (typeof value !== 'object') return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, part]) => fieldsOf(part, path ? `${path}.${key}` : key));
}
