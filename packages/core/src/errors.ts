// The typed errors that every package throws. Each message names the cause and, where there is one, the fix.

/** The base of every error that Parlance throws on purpose. */
export class ParlanceError extends Error {
  override get name(): string {
    return this.constructor.name;
  }
}

/** A file, setting or argument is wrong. The CLI exits with code 2. */
export class InputError extends ParlanceError {}

/** The machine lacks something: a runtime, a device, a server, disk space. */
export class EnvironmentError extends ParlanceError {}

/** Training cannot go on, for example because the loss is not finite. */
export class TrainingError extends ParlanceError {}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code of an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null | undefined)?.code;
}
