// Runs one command: signals, progress, the result on stdout, and errors as messages and exit codes.
import { constants } from 'node:os';
import { InputError, ParlanceError, codeOf, messageOf } from '@parlance/core';
import { explainWriteFailure } from '@parlance/core/internal';
import type { CommandModule } from './command.js';
import { Terminal } from './terminal.js';

const ECHO_MS = 2000;
const BAD_PATH_CODES = ['ENOENT', 'EISDIR', 'ENOTDIR', 'EACCES', 'EEXIST', 'EROFS', 'ENAMETOOLONG', 'ELOOP'];

/** Returns the exit code. */
export async function execute(name: string, args: Record<string, unknown>): Promise<number> {
  const terminal = new Terminal();
  const abort = new AbortController();
  let signalExitCode = 0;
  let abortedAt = 0;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      signalExitCode = 128 + constants.signals[signal];
      // One Ctrl-C often arrives twice, from the terminal and from a parent. Only a later one is the user insisting.
      if (abort.signal.aborted && Date.now() - abortedAt > ECHO_MS) process.exit(signalExitCode);
      if (!abort.signal.aborted) abortedAt = Date.now();
      abort.abort();
    });
  }
  try {
    const command = (await import(`./commands/${name}.js`)) as CommandModule;
    const result = await command.run(args, { signal: abort.signal, ...terminal.callbacks() });
    terminal.clear();
    if (!result.isQuiet) await print(args.json ? JSON.stringify(result.json, null, 2) : result.text);
    return result.exitCode ?? 0;
  } catch (error) {
    if (abort.signal.aborted) {
      terminal.say('Stopped.');
      return signalExitCode;
    }
    const isSystemError = error instanceof Error && 'syscall' in error;
    const isBug = error instanceof Error && !(error instanceof ParlanceError) && !isSystemError;
    terminal.say(`error: ${isBug ? error.stack : messageOf(error)}`);
    return error instanceof InputError || BAD_PATH_CODES.includes(codeOf(error) ?? '') ? 2 : 1;
  }
}

/** A reader that has gone, as `head` does, wanted no more. Any other failure loses the result. */
async function print(text: string): Promise<void> {
  const error = await new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
  if (error && codeOf(error) !== 'EPIPE') throw explainWriteFailure('the result to standard output', error);
}
