// Unpacks a published package without installing it. npm before version 11 has no way to skip one
// dependency's install script, and a package that is only bundled needs neither that nor its dependencies.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Returns the folder that holds the files of `spec` (name@version), whose tarball must hash to `integrity`. */
export function fetchSource(spec, integrity) {
  const cache = resolve('node_modules/.cache/parlance');
  const folder = join(cache, spec.replace(/[^\w.-]/g, '_'));
  if (existsSync(folder)) return folder;
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(join(cache, 'draft-'));
  // The npm that runs this build hands down its own flags, such as --dry-run.
  const flags = ['--pack-destination', draft, '--prefer-offline', '--dry-run=false', '--loglevel=error'];
  execFileSync('npm', ['pack', spec, ...flags]);
  const tarball = join(draft, readdirSync(draft)[0]);
  const found = `sha512-${createHash('sha512').update(readFileSync(tarball)).digest('base64')}`;
  if (found !== integrity) throw new Error(`${spec} has the hash ${found}, not ${integrity}.`);
  execFileSync('tar', ['-xzf', tarball, '-C', draft]);
  renameSync(join(draft, 'package'), folder);
  rmSync(draft, { recursive: true });
  return folder;
}
