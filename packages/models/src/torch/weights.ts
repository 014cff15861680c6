// Reads a state dict that torch.save wrote, such as pytorch_model.bin, without running any of its code.
import { InputError, messageOf } from '@parlance/core';
import type { TensorData, Weights } from '@parlance/engine';
import { z } from 'zod';
import { FLOAT_TYPES, countOf } from '../float-types.js';
import { type Container, openContainer } from './containers.js';
import { Call, Global, Persistent, itemsOf } from './pickle.js';

/** Tied weights are stored once and read once for each name, so a file may give more values than it holds. */
const MAX_VALUES_PER_BYTE = 4;

/** By the name of the storage's class. Only those with a `float` type can be read. */
const STORAGE_TYPES = new Map<string, { bytes: number; float?: string }>([
  ['torch.FloatStorage', { bytes: 4, float: 'F32' }],
  ['torch.HalfStorage', { bytes: 2, float: 'F16' }],
  ['torch.BFloat16Storage', { bytes: 2, float: 'BF16' }],
  ['torch.DoubleStorage', { bytes: 8, float: 'F64' }],
  ['torch.LongStorage', { bytes: 8 }],
  ['torch.IntStorage', { bytes: 4 }],
  ['torch.ShortStorage', { bytes: 2 }],
  ['torch.CharStorage', { bytes: 1 }],
  ['torch.ByteStorage', { bytes: 1 }],
  ['torch.BoolStorage', { bytes: 1 }],
]);

/** The value at index i of a tensor is the storage's value at offset + Σ i·stride. */
interface View {
  key: string;
  type: string;
  offset: number;
  shape: number[];
  strides: number[];
}

const size = z.int().nonnegative();
const sizes = z.array(size).max(8);
const storageId = z.tuple([z.literal('storage'), z.instanceof(Global), z.string()], z.unknown());
const tensorArguments = z.tuple([z.instanceof(Persistent), size, sizes, sizes], z.unknown());

/** Reads tensors as float32: all of them, or those whose name `wanted` accepts. */
export async function readTorchWeights(
  path: string,
  wanted: (name: string) => boolean = () => true,
): Promise<{ weights: Weights }> {
  let container: Container | undefined;
  try {
    container = await openContainer(path);
    return { weights: await readTensors(container, wanted) };
  } catch (error) {
    throw new InputError(
      `${path} cannot be read as PyTorch weights: ${messageOf(error)}. Copy or download it again (in a git ` +
        'clone, run `git lfs pull`), or save the model as safetensors with save_pretrained().',
      { cause: error },
    );
  } finally {
    await container?.close();
  }
}

async function readTensors(container: Container, wanted: (name: string) => boolean): Promise<Weights> {
  const views = [...(itemsOf(container.saved) ?? [])].flatMap(([name, value]): [string, View][] => {
    const view = viewOf(value);
    return view && typeof name === 'string' ? [[name, view]] : [];
  });
  if (views.length === 0) throw new Error('it holds no dictionary of tensors, as state_dict() gives');
  const types = new Map(views.map(([, { key, type }]) => [key, STORAGE_TYPES.get(type)]));
  const bytesEach = (key: string): number => {
    const type = types.get(key);
    if (!type) throw new Error(`its storage ${key} is of an unknown type`);
    return type.bytes;
  };

  const tensors: [string, TensorData][] = [];
  let room = MAX_VALUES_PER_BYTE * container.size;
  let latest: { key: string; values: Float32Array } | undefined;
  for (const [name, view] of views.filter(([each]) => wanted(each))) {
    const { key, type, shape } = view;
    const floatType = FLOAT_TYPES.get(types.get(key)?.float ?? '');
    if (!floatType) throw new Error(`tensor ${name} is a ${type}, and not of floating-point numbers`);
    if ((room -= countOf(shape)) < 0) throw new Error('its tensors are larger than the file');
    // Many tensors in a row may be views of one flat storage.
    if (latest?.key !== key) {
      const bytes = await container.readStorage(key, bytesEach);
      latest = { key, values: floatType.decode(new Uint8Array(bytes).buffer) };
    }
    tensors.push([name, { shape, values: gather(name, view, latest.values) }]);
  }
  return Object.fromEntries(tensors);
}

/** Undefined for anything but a tensor or a parameter. */
function viewOf(value: unknown): View | undefined {
  const isCallOf = (call: unknown, name: RegExp): call is Call =>
    call instanceof Call && call.callee instanceof Global && name.test(call.callee.name);
  const tensor = isCallOf(value, /^torch\._utils\._rebuild_parameter/) ? value.args[0] : value;
  if (!isCallOf(tensor, /^torch\._utils\._rebuild_tensor(_v2)?$/)) return undefined;
  const args = tensorArguments.safeParse(tensor.args).data;
  const id = storageId.safeParse(args?.[0].id).data;
  if (!args || !id || args[2].length !== args[3].length) throw new Error('a tensor is not described in full');
  return { key: id[2], type: id[1].name, offset: args[1], shape: args[2], strides: args[3] };
}

/** The view's values in row-major order. */
function gather(name: string, { offset, shape, strides }: View, storage: Float32Array): Float32Array {
  const values = new Float32Array(countOf(shape));
  if (values.length === 0) return values;
  const last = shape.reduce((at, length, axis) => at + (length - 1) * strides[axis], offset);
  if (last >= storage.length) throw new Error(`tensor ${name} reaches past its storage`);
  let filled = 0;
  const copy = (axis: number, from: number): void => {
    if (axis === shape.length) {
      values[filled++] = storage[from];
    } else if (axis === shape.length - 1 && strides[axis] === 1) {
      values.set(storage.subarray(from, from + shape[axis]), filled);
      filled += shape[axis];
    } else {
      for (let index = 0; index < shape[axis]; index++) copy(axis + 1, from + index * strides[axis]);
    }
  };
  copy(0, offset);
  return values;
}
