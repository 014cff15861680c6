// Checked access to what a stored part holds. A model folder comes from outside, so nothing in it is assumed.
import { InputError, checkSettings } from '@parlance/core';
import type { z } from 'zod';
import type { StoredPart } from './parts.js';

/** A length of -1 in `shape` matches any length. */
export function tensorOf(part: StoredPart, name: string, shape: readonly number[]): Float32Array {
  const tensor = Object.hasOwn(part.weights, name) ? part.weights[name] : undefined;
  if (!tensor) throw new InputError(`the ${part.kind} weights lack "${name}".`);
  const fits =
    tensor.shape.length === shape.length &&
    shape.every((length, axis) => length < 0 || length === tensor.shape[axis]);
  if (!fits) {
    const expected = shape.map((length) => (length < 0 ? 'any' : length)).join(', ');
    throw new InputError(
      `the ${part.kind} weight "${name}" has shape [${tensor.shape.join(', ')}], not [${expected}].`,
    );
  }
  if (!tensor.values.every(Number.isFinite)) {
    throw new InputError(`the ${part.kind} weight "${name}" holds values that are not finite.`);
  }
  return tensor.values;
}

export function settingsOf<Schema extends z.ZodType>(part: StoredPart, schema: Schema): z.output<Schema> {
  return checkSettings(schema, part.settings, `the ${part.kind} settings`);
}

export function jsonFileOf<Schema extends z.ZodType>(
  part: Pick<StoredPart, 'files'>,
  name: string,
  schema: Schema,
): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(part.files[name]);
  } catch (error) {
    throw new InputError(`${name} is missing or is not JSON.`, { cause: error });
  }
  return checkSettings(schema, value, name);
}
