// PyTorch wrote the files here: see tools/reference/torch_files.py.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@parlance/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../../tools/testing/index.js';
import { readTorchWeights } from '../../src/torch/weights.js';

const fixture = (name: string) => join(import.meta.dirname, name);
const scratch = join(scratchFolder(), 'pytorch_model.bin');
const isFloat = (name: string) => name !== 'position_ids';
const expected = JSON.parse(readFileSync(fixture('expected.json'), 'utf8'));

async function read(bytes: Uint8Array | string) {
  writeFileSync(scratch, bytes);
  const { weights } = await readTorchWeights(scratch, isFloat);
  return Object.fromEntries(
    Object.entries(weights).map(([name, { shape, values }]) => [name, { shape, values: [...values] }]),
  );
}

test.each(['zip.bin', 'protocol-4.bin', 'legacy.bin'])('%s gives what PyTorch reads', async (name) => {
  expect(await read(readFileSync(fixture(name)))).toEqual(expected);
});

test('the error names the fault', async () => {
  await expect(readTorchWeights(fixture('zip.bin'))).rejects.toThrow('position_ids is a torch.LongStorage');
  await expect(readTorchWeights(fixture('module.bin'))).rejects.toThrow('no dictionary of tensors');
  await expect(read('version https://git-lfs.github.com/spec/v1\n')).rejects.toThrow('git lfs pull');
});

test.each(['zip.bin', 'legacy.bin'])('a changed or cut %s gives a clear error or tensors', async (name) => {
  const whole = readFileSync(fixture(name));
  const place = fc.nat(whole.length - 1);
  const property = fc.asyncProperty(place, fc.nat(255), fc.boolean(), async (at, byte, isCut) => {
    const result = await read(isCut ? whole.subarray(0, at) : whole.with(at, byte)).catch((error) => error);
    if (result instanceof Error) expect(result).toBeInstanceOf(InputError);
    // Only the zip has checksums.
    else if (name === 'zip.bin') expect(result).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
