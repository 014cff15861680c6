// Helpers that the tests of every package share.
import { spawn, type ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const CLI = fileURLToPath(new URL('../../packages/cli/bin/parlance.js', import.meta.url));

/** The folder of real corpora. Tests that need it use `describe.skipIf(!TEST_DATA)`. */
export const TEST_DATA = process.env.PARLANCE_TEST_DATA ? resolve(process.env.PARLANCE_TEST_DATA) : '';

/** A Python with tools/requirements.txt installed. Tests that need it use `describe.skipIf(!PYTHON)`. */
export const PYTHON = process.env.PARLANCE_TEST_PYTHON ?? '';

/** Lets Python import the client and start the CLI. CI names the folder where it installed the client's wheel. */
export const PYTHON_CLIENT_ENV = {
  PARLANCE_CLI: CLI,
  PYTHONPATH: resolve(process.env.PARLANCE_TEST_CLIENT ?? 'python/src'),
};

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface CliOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** A command that starts the CLI in its turn, such as `['srun', '-n2']`. */
  prefix?: string[];
}

/** Starts the real CLI. It never sees the developer's own MLflow server. */
export function startCli(
  args: string[],
  options: CliOptions = {},
): { child: ChildProcess; result: Promise<CliResult> } {
  const env = { ...process.env, MLFLOW_TRACKING_URI: undefined, ...options.env };
  const [program, ...words] = [...(options.prefix ?? []), process.execPath, CLI, ...args];
  const child = spawn(program, words, { cwd: options.cwd, env });
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  const result = new Promise<CliResult>((done) =>
    child.on('close', (code) => done({ code, stdout, stderr })),
  );
  return { child, result };
}

export function runCli(args: string[], options?: CliOptions): Promise<CliResult> {
  return startCli(args, options).result;
}

/** Runs a command that must succeed, with --json, and parses its result. */
export async function cliJson<T = Record<string, unknown>>(args: string[], options?: CliOptions): Promise<T> {
  const { code, stdout, stderr } = await runCli([...args, '--json'], options);
  if (code !== 0) throw new Error(`parlance ${args.join(' ')} exited with ${code}:\n${stderr}`);
  return JSON.parse(stdout) as T;
}

/** A folder that is removed after the file's tests. Call it outside `test`. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'parlance-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** `npm run test:gpu` runs the engine's and the trainer's tests on the card. */
export const TEST_DEVICE = process.env.PARLANCE_TEST_DEVICE === 'gpu' ? 'gpu' : 'cpu';
