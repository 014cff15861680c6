import { resolve } from 'node:path';
import { InputError } from '@parlance/core';

/** Not even --force may replace a file that the command reads with a result of another kind. */
export function refuseInput(out: string, inputs: readonly (string | undefined)[]): void {
  if (inputs.some((input) => input !== undefined && resolve(input) === resolve(out))) {
    throw new InputError(`${out} is an input. Write the result to another path.`);
  }
}
