// Points to the line of a plugin at which an error arose.
import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, ParlanceError } from '@parlance/core';
import type { Pass } from '@parlance/engine/network';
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

/** Runs `forward`. If that fails after it has read a weight or an input that does not exist, the error says which. */
export function withUnknownNames<Result>(pass: Pass, forward: (pass: Pass) => Result): Result {
  let hint: string | undefined;
  const watched = <Named extends object>(what: string, named: Named): Named =>
    new Proxy(named, {
      get(target, name) {
        if (typeof name === 'string' && !(name in target))
          hint = `There is no ${what} "${name}". There are: ${Object.keys(target).join(', ')}.`;
        return Reflect.get(target, name);
      },
    });
  try {
    return forward({
      ...pass,
      weights: watched('weight', pass.weights),
      inputs: watched('input', pass.inputs),
    });
  } catch (error) {
    if (!hint || !(error instanceof InputError)) throw error;
    throw new InputError(`${error.message}\n${hint}`, { cause: error });
  }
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
