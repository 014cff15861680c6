// Sets runs side by side.
import { flattenSettings } from './flatten.js';
import type { StoredRun } from './read.js';

/** Each list has one value for each run, in order, and null where a run has none. */
export interface RunComparison {
  folders: string[];
  /** Only what differs: recipe keys, the seed, the corpus, the device, versions and the commit. */
  settings: Record<string, unknown[]>;
  metrics: Record<string, (number | null)[]>;
}

/** The settings in which runs differ, and all their final metrics. */
export function compareRuns(runs: readonly StoredRun[]): RunComparison {
  const settings = runs.map(({ recipe, seed, corpusHash, environment, versions, git }) =>
    flattenSettings({ ...recipe, seed, corpusHash, environment, versions, git }),
  );
  const differs = (values: unknown[]): boolean =>
    new Set(values.map((value) => JSON.stringify(value))).size > 1;
  return {
    folders: runs.map((run) => run.folder),
    settings: Object.fromEntries(sideBySide(settings).filter(([, values]) => differs(values))),
    metrics: Object.fromEntries(sideBySide(runs.map((run) => new Map(Object.entries(run.summary))))),
  };
}

function sideBySide<Value>(columns: Map<string, Value>[]): [string, (Value | null)[]][] {
  const keys = new Set(columns.flatMap((column) => [...column.keys()]));
  return [...keys].map((key) => [key, columns.map((column) => column.get(key) ?? null)]);
}
