// Where the files that release 0.1.0 wrote are kept, and how they move between folders.
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const FIXTURES = fileURLToPath(new URL('fixtures/0.1.0', import.meta.url));

/** Runs and sweeps record absolute paths. In the fixtures, this stands for the folder that they lie in. */
export const PLACEHOLDER = '/FIXTURES';

/** The commands whose `--json` output is pinned. They run in the folder of stored files. */
export const JSON_COMMANDS = [
  'inspect calls.arrow',
  'inspect models/stylometric',
  'evaluate --model models/stylometric --corpus calls.arrow --audit --resamples 20',
  'verify --model models/stylometric left.txt right.txt',
];

/** Copies a folder, with one path put for another in its text files. */
export function copyRelocated(source: string, target: string, oldPath: string, newPath: string): void {
  cpSync(source, target, { recursive: true });
  for (const name of readdirSync(target, { recursive: true, encoding: 'utf8' })) {
    if (!/\.(json|yaml|md|html|log)$/.test(name)) continue;
    const path = join(target, name);
    writeFileSync(
      path,
      readFileSync(path, 'utf8').replaceAll(oldPath, () => newPath),
    );
  }
}

export function entryPoints(checkout: string, packages: readonly string[]): Record<string, string> {
  return Object.fromEntries(packages.map((name) => [name, join(checkout, 'packages', name, 'src/index.ts')]));
}
