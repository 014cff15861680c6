// A model folder that was damaged after it was written.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readModel, saveModel } from '@parlance/models';
import { expect, test } from 'vitest';
import { PYTHON, scratchFolder } from '../../../tools/testing/index.js';
import { checkpoint } from './transformer/checkpoints.js';

const scratch = scratchFolder();
const stored = await readModel(checkpoint('luar'));
stored.encoder.files['words.txt'] = 'so\nthe\nkiln\n';

async function changed(file, change) {
  const folder = mkdtempSync(join(scratch, 'model-'));
  await saveModel(stored, folder);
  const path = join(folder, file);
  writeFileSync(path, change(readFileSync(path), path));
  return readModel(folder);
}

test.each(['weights.safetensors', 'words.txt'])('zeros in %s are refused', async (file) => {
  const zeroed = changed(file, (bytes) => bytes.fill(0, bytes.length - 8, bytes.length - 4));
  await expect(zeroed).rejects.toThrow(new RegExp(`${file} is damaged.*checksum`));
});

test("Windows' line ends and byte-order mark are no damage", async () => {
  await expect(
    changed('words.txt', (text) => `\ufeff${String(text).replaceAll('\n', '\r\n')}`),
  ).resolves.toBeDefined();
});

test.skipIf(!PYTHON)('the safetensors library reads the weights, and its copy of them passes', async () => {
  const script = `
import sys, safetensors, safetensors.numpy as st
with safetensors.safe_open(sys.argv[1], "np") as file:
    sys.stdout.buffer.write(st.save(st.load_file(sys.argv[1]), file.metadata()))`;
  const copy = await changed('weights.safetensors', (_, path) => execFileSync(PYTHON, ['-c', script, path]));
  expect(copy).toEqual(stored);
});
