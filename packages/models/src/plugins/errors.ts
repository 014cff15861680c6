// Points to the line of a plugin at which an error arose.
import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, ParlanceError } from '@parlance/core';
import type { LoadedPlugin } from './load.js';

/** TensorFlow.js's own frames would fill the usual ten. */
const STACK_FRAMES = 100;

/** The same function, whose errors name the plugin's file and line. */
export function withPluginLines<Args extends unknown[], Result>(
  plugin: LoadedPlugin<unknown>,
  run: (...args: Args) => Result,
): (...args: Args) => Result {
  const fail = (error: unknown): never => {
    throw located(plugin, error);
  };
  return (...args) => {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = STACK_FRAMES;
    try {
      const result = run(...args);
      return result instanceof Promise ? (result.catch(fail) as Result) : result;
    } catch (error) {
      return fail(error);
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  };
}

function located({ files }: LoadedPlugin<unknown>, error: unknown): unknown {
  if (!(error instanceof Error) || error instanceof ParlanceError) return error;
  for (const frame of error.stack?.split('\n') ?? []) {
    const file = files.find((each) =>
      [each, pathToFileURL(each).href].some((name) => frame.includes(`${name}:`)),
    );
    const line = /:(\d+):\d+\)?$/.exec(frame)?.[1];
    if (file && line)
      return new InputError(`${relative('.', file)}:${line}: ${error.message}`, { cause: error });
  }
  return error;
}
