import { readFileSync } from 'node:fs';
import { InputError } from './errors.js';

const manifest = readFileSync(new URL('../package.json', import.meta.url), 'utf8');

/** The version of this release, which all its packages share. */
export const PARLANCE_VERSION = (JSON.parse(manifest) as { version: string }).version;

/** Every stored format carries a version. Refuses one that this release cannot read. */
export function checkFormatVersion(path: string, found: unknown, newest: number): void {
  if (typeof found !== 'number' || !Number.isInteger(found) || found < 1) {
    throw new InputError(
      `${path} has no valid format version: it is damaged or was not written by Parlance.`,
    );
  }
  if (found > newest) {
    throw new InputError(
      `${path} has format version ${found}, and Parlance ${PARLANCE_VERSION} reads up to ${newest}. Upgrade Parlance.`,
    );
  }
}
