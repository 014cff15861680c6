// A program or script written against release 0.1.0 still works. Additions pass without a change here.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { commands } from '../../packages/cli/src/specs/index.js';
import { scratchFolder } from '../testing/index.js';
import { type ApiTypes, describeTypes } from './api-types.js';
import { FIXTURES, entryPoints } from './fixtures.js';
import { type Commands, describeCommands, flagBreaks } from './flag-breaks.js';
import { typeBreaks } from './type-breaks.js';

const released = (name: string) => JSON.parse(readFileSync(join(FIXTURES, 'api', name), 'utf8'));
const folder = scratchFolder();
const PLUGIN_TYPES = ['Plugin', 'EncoderPlugin', 'Architecture', 'Loss'].map((name) => `train: type ${name}`);

test('every released export has a compatible type', () => {
  const types: ApiTypes = released('types.json');
  const packages = new Set(Object.keys(types.exports).map((name) => name.split(':')[0]));
  expect(typeBreaks(types, describeTypes(entryPoints(process.cwd(), [...packages])), PLUGIN_TYPES)).toEqual(
    [],
  );
});

test('every released command and flag is still accepted', () => {
  expect(flagBreaks(released('commands.json'), describeCommands(commands))).toEqual([]);
});

describe('the checks themselves', () => {
  const SOURCE = `
    export interface Options { seed?: number; kind: 'a' | 'b'; onStep?: (step: number) => void }
    export interface Result { rows: { id: string }[]; next?: Result }
    export class Model { #weights = 0; score(text: string): number { return 0 } }
    export declare function run(model: Model, options: Options): Promise<Result>;`;
  const CHANGES: [string, string, RegExp | undefined][] = [
    ['seed?: number', 'seed?: number; more?: boolean', undefined],
    ["'a' | 'b'", "'a' | 'b' | 'c'", undefined],
    ['{ id: string }', '{ id: string; domain: string }', undefined],
    ['#weights = 0;', 'answer(): void {}', undefined],
    ['text: string', 'text: string, prior?: number', undefined],
    ['(step: number)', '(step: number, loss?: number)', undefined],
    ['function run', 'function start', /value run is gone/],
    ['export interface Result', 'interface Result', /type Result is gone/],
    ['seed?: number', 'seed: number', /run\(argument 2\)\.seed is now required/],
    ['seed?: number', 'seed?: number; more: boolean', /more is new and required/],
    ["'a' | 'b'", "'a'", /kind has lost "b"/],
    ['{ id: string }', '{ id?: string }', /rows<>\.id may now be undefined/],
    ['{ id: string }', '{ id: number }', /id may now be number/],
    ['text: string', 'text: string, prior: number', /score needs another argument/],
    ['(step: number)', '(step: string)', /onStep\(argument 1\) may now be string/],
    ['score(text', 'private score(text', /score is gone/],
    ['Promise<Result>', 'Result', /run\(\) may now be object/],
  ];

  test('pass additions to types, and name each break', () => {
    const sources = [SOURCE, ...CHANGES.map(([before, after]) => SOURCE.replace(before, after))];
    const entries = sources.map((source, index) => {
      const path = join(folder, `api${index}.ts`);
      writeFileSync(path, `${source}\nexport {};`);
      return [String(index), path];
    });
    const { exports, types } = describeTypes(Object.fromEntries(entries), {
      ...{ target: ts.ScriptTarget.ES2022, lib: ['lib.es2015.d.ts'], strict: true, types: [] },
    });
    const [before, ...changed] = sources.map((_, index) => {
      const own = Object.entries(exports).filter(([name]) => name.startsWith(`${index}:`));
      return { types, exports: Object.fromEntries(own.map(([name, type]) => [name.split(': ')[1], type])) };
    });
    CHANGES.forEach(([, change, expected], index) =>
      expect(typeBreaks(before, changed[index]).join('\n'), change).toMatch(expected ?? /^$/),
    );
  });

  test.each([
    [{ extra: { type: 'string' } }, []],
    [{ corpus: { type: 'string', array: true } }, []],
    [{ corpus: undefined }, ['train --corpus is gone']],
    [{ extra: { demandOption: true } }, ['train --extra is now required']],
    [{ seed: { type: 'number', default: 1 } }, ['train --seed has another default']],
    [{ set: { type: 'string' } }, ['train --set takes only one value']],
    [{ device: { choices: ['cpu'], default: 'cpu' } }, ['train --device has lost a choice']],
    [{ threads: { type: 'number', conflicts: 'seed' } }, ['train --threads excludes another flag']],
  ])('judge the flags %j', (changes, expected) => {
    const changed: Commands = released('commands.json');
    Object.assign(changed.train.options, changes);
    expect(flagBreaks(released('commands.json'), changed)).toEqual(expected);
  });
});
