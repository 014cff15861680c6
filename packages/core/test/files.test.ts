import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { InputError, Random, mean, range, readSettingsFile, writeAtomic } from '../src/index.js';

const scratch = scratchFolder();

test('a folder is replaced whole, or not at all', async () => {
  const path = join(scratch, 'atomic', 'model');
  const write = (name, fails) =>
    writeAtomic(path, async (temporary) => {
      mkdirSync(temporary);
      writeFileSync(join(temporary, name), name);
      if (fails) throw new Error('the disk is full');
    });
  await write('first');
  await expect(write('second', true)).rejects.toThrow('the disk is full');
  expect(readFileSync(join(path, 'first'), 'utf8')).toBe('first');
  await write('third');
  expect(readdirSync(join(scratch, 'atomic'), { recursive: true })).toEqual(['model', 'model/third']);
});

const settingsFrom = (content) => {
  writeFileSync(join(scratch, 'a.yaml'), content);
  return readSettingsFile(join(scratch, 'a.yaml'));
};

test('settings are read as Windows saves them', async () => {
  const text = '\ufeffname: café\r\nsize: 3\r\n';
  for (const encoding of ['utf8', 'utf16le']) {
    expect(await settingsFrom(Buffer.from(text, encoding))).toEqual({ name: 'café', size: 3 });
  }
  await expect(settingsFrom(Buffer.from('name: café', 'latin1'))).rejects.toThrow(/Save it as UTF-8/);
});

test.each([
  ['a repeated key', 'a: 1\na: 2\n'],
  [
    'an alias bomb',
    `a0: &a0 [x]\n${range(12)
      .map((at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`)
      .join('\n')}`,
  ],
  ['deep nesting', '['.repeat(20_000)],
  ['a huge file', `a: ${'x'.repeat(2 << 20)}`],
])('settings with %s are refused', async (_, text) => {
  await expect(settingsFrom(text)).rejects.toBeInstanceOf(InputError);
});

test('a random stream depends on its seed and purpose alone, and has the right moments', () => {
  const draws = (...name) => {
    const random = new Random(...name);
    return range(20_000).map(() => random.normal());
  };
  const values = draws(1, 'a');
  expect(draws(1, 'a')).toEqual(values);
  expect(mean(values)).toBeCloseTo(0, 1);
  expect(mean(values.map((value) => value ** 2))).toBeCloseTo(1, 1);
  for (const other of [draws(2, 'a'), draws(1, 'b')]) {
    expect(mean(values.map((value, at) => value * other[at]))).toBeCloseTo(0, 1);
  }
});
