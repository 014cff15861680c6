// Checks what a plugin's encoder gives. A slip would otherwise show deep inside a runtime, or only after training.
import type { Arrays } from '@parlance/engine';
import type { Outputs, Value } from '@parlance/engine/network';
import { partFilesSchema } from '../file-names.js';
import { type Network, type Start, namedOutputs } from '../network/definition.js';

/** Each of these is a sentence about the encoder, without its subject. */
export type Problems = Generator<string, void, undefined>;

const ARRAY_TYPES = { float32: Float32Array, int32: Int32Array };

export function* missingFunctions(owner: unknown, names: string[]): Problems {
  for (const name of names) {
    if (typeof (owner as Record<string, unknown> | undefined)?.[name] !== 'function')
      yield `needs a function called ${name}`;
  }
}

export function* startProblems(start: Start | undefined): Problems {
  if (!start?.weights) return yield 'must give { weights } from initialise';
  for (const [name, weight] of Object.entries(start.weights))
    yield* sizeProblems(`the weight "${name}"`, weight);
  const names = Object.keys(start.files ?? {});
  for (const { path, message } of partFilesSchema.safeParse(names).error?.issues ?? [])
    yield path.length > 0
      ? `cannot keep "${names[Number(path[0])]}", which ${message}`
      : 'keeps too many files';
}

export function* networkProblems(network: Network | undefined): Problems {
  yield* missingFunctions(network, ['prepare', 'forward']);
  if (!network || !Number.isInteger(network.dimension) || network.dimension < 1)
    yield 'needs a dimension: the length of its vectors';
}

/** Whether `prepare` gave, for this many texts, the inputs that the network declares. */
export function* inputProblems(
  { inputs = {} }: Network,
  arrays: Arrays | undefined,
  texts: number,
): Problems {
  const sizes = new Map([['documents', texts]]);
  for (const [name, { type, shape }] of Object.entries(inputs)) {
    const array = arrays?.[name];
    if (!array) return yield `declares the input "${name}", and prepare does not give it`;
    yield* sizeProblems(`the input "${name}"`, array);
    if (!(array.values instanceof ARRAY_TYPES[type]))
      yield `declares "${name}" as ${type}, so prepare must give its values as ${ARRAY_TYPES[type].name}`;
    const wanted = shape.map((size, axis) => {
      if (typeof size === 'number') return size;
      if (!sizes.has(size)) sizes.set(size, array.shape[axis]);
      return sizes.get(size) ?? size;
    });
    if (String(wanted) !== String(array.shape))
      yield `declares "${name}" as [${shape.join(', ')}], here [${wanted.join(', ')}], and prepare gives [${array.shape.join(', ')}]`;
  }
}

export function* outputProblems({ dimension }: Network, result: Value | Outputs | undefined): Problems {
  const vector = result && (namedOutputs(result).vector as Outputs[string] | undefined);
  if (!vector) yield 'must return its vectors from forward';
  else if (typeof vector !== 'function' && (vector.shape.length !== 2 || vector.shape[1] !== dimension))
    yield `has the dimension ${dimension}, and forward gives [${vector.shape.join(', ')}]`;
}

function* sizeProblems(what: string, tensor: Partial<Arrays[string]> | undefined): Problems {
  const { shape, values } = tensor ?? {};
  if (!shape || !values) yield `must give ${what} as { shape, values }`;
  else if (values.length !== shape.reduce((product, size) => product * size, 1))
    yield `gives ${what} ${values.length} values for the shape [${shape.join(', ')}]`;
}
