// Fuzzes the built readers for longer than the tests do. See docs/formats.md.
//   npx tsx --conditions=parlance-source tools/fuzz/run.ts [--cases N] [--seed N] [--seconds N] [--megabytes N]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fuzz } from './fuzz.js';

const { values } = parseArgs({
  options: {
    cases: { type: 'string', default: '5000' },
    seed: { type: 'string', default: '1' },
    seconds: { type: 'string', default: '10' },
    megabytes: { type: 'string', default: '512' },
  },
});
const [cases, seed, seconds, megabytes] = [values.cases, values.seed, values.seconds, values.megabytes].map(
  Number,
);
const folder = mkdtempSync(join(tmpdir(), 'parlance-fuzz-'));
const { read, refused, failures } = await fuzz({
  cases,
  seed,
  seconds,
  megabytes,
  folder,
  onFailure: console.error,
});
console.log(`${read} read, ${refused} refused, ${failures.length} failed.`);
if (failures.length > 0) process.exitCode = 1;
else rmSync(folder, { recursive: true });
