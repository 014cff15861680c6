import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@parlance/core';
import { encodeSafetensors, readSafetensors } from '@parlance/models/internal';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';

const path = join(scratchFolder(), 'weights.safetensors');
const seeded = { seed: 1, numRuns: 200 };

function read(bytes: Uint8Array) {
  writeFileSync(path, bytes);
  return readSafetensors(path);
}

function fileOf(header: unknown, data: Uint8Array = new Uint8Array(), length?: number) {
  const text = Buffer.from(typeof header === 'string' ? header : JSON.stringify(header));
  return Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(length ?? text.length)).buffer), text, data]);
}

const anyTensor = fc.array(fc.nat(3), { maxLength: 3 }).chain((shape) => {
  const length = shape.reduce((a, b) => a * b, 1);
  return fc.float32Array({ minLength: length, maxLength: length }).map((values) => ({ shape, values }));
});
const anyWeights = fc.dictionary(fc.string({ unit: 'grapheme' }), anyTensor, {
  maxKeys: 4,
  noNullPrototype: true,
});

test('what is written is read back', async () => {
  const property = fc.asyncProperty(anyWeights, fc.string({ unit: 'grapheme' }), async (weights, note) => {
    expect(await read(encodeSafetensors(weights, { note }))).toEqual({ weights, metadata: { note } });
  });
  await fc.assert(property, seeded);
});

test('a file cut short anywhere is refused', async () => {
  const property = fc.asyncProperty(anyWeights, fc.nat(), async (weights, place) => {
    const bytes = encodeSafetensors(weights);
    await expect(read(bytes.subarray(0, place % bytes.length))).rejects.toThrow(InputError);
  });
  await fc.assert(property, seeded);
});

test('a changed byte gives a clear error, or the same tensors', async () => {
  const property = fc.asyncProperty(anyWeights, fc.nat(), fc.nat(255), async (original, place, byte) => {
    const bytes = encodeSafetensors(original, { note: 'kept' });
    bytes[place % bytes.length] = byte;
    const result = await read(bytes).catch((error: Error) => error);
    if (result instanceof Error) expect(result).toBeInstanceOf(InputError);
    else expect(result).toMatchObject({ weights: original, metadata: { note: 'kept' } });
  });
  await fc.assert(property, seeded);
});

test.each([
  ['F16', [0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0x7e00], [1, -2.5, 2 ** -24, 65504, -Infinity, NaN]],
  ['BF16', [0x3f80, 0xc020, 0x0001, 0x4780, 0xff80, 0x7fc0], [1, -2.5, 2 ** -133, 65536, -Infinity, NaN]],
])('%s is widened exactly', async (dtype, bits, numbers) => {
  const data = new Uint8Array(Uint16Array.from(bits).buffer);
  const { weights } = await read(fileOf({ x: { dtype, shape: [6], data_offsets: [0, 12] } }, data));
  expect([...weights.x.values]).toEqual(numbers);
});

const entry = { dtype: 'F32', shape: [1], data_offsets: [0, 4] };
const four = new Uint8Array(4);

test.each([
  ['at most 16 MB', fileOf({}, four, 2 ** 40)],
  ['header is not valid', fileOf('['.repeat(100_000))],
  ['header is not valid', fileOf('null')],
  ['overlap', fileOf({ a: entry, b: entry }, four)],
  ['does not fit its shape', fileOf({ a: { ...entry, shape: [1e9] } }, four)],
  ['its header describes', fileOf({ a: { ...entry, shape: [1e9], data_offsets: [0, 4e9] } }, four)],
  ['has type I32', fileOf({ a: { ...entry, dtype: 'I32' } }, four)],
])('the error names the fault: %s', async (message, bytes) => {
  await expect(read(bytes)).rejects.toThrow(message);
});
