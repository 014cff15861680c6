// What all commands share: parsing, help, completion and the reference page.
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { CLI_PAGE, cliPage } from '../../../tools/docs/cli-page.js';
import { CLI, runCli } from '../../../tools/testing/index.js';
import { createParser } from '../src/parser.js';
import { commands } from '../src/specs/index.js';

/** Parses the words after `parlance`, and runs nothing. Returns the command's name. */
async function parse(line) {
  const words = line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g).map((word) => word.replace(/["']/g, ''));
  const run = vi.fn();
  const refuse = (message) => {
    throw new Error(message);
  };
  await createParser(words, { run, refuse }).parseAsync();
  return run.mock.calls[0][0];
}

test.each(commands)('$name has examples, and they parse', async ({ name, examples }) => {
  expect(examples.length).toBeGreaterThan(0);
  for (const [line] of examples) expect(await parse(/^\S+ ([^>]*)/.exec(line)[1])).toBe(name);
});

test("the commands in the manual's shell blocks parse", async () => {
  const pages = [...readdirSync('.'), ...readdirSync('docs').map((name) => `docs/${name}`)];
  const lines = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) => readFileSync(page, 'utf8').match(/^```(?:sh|bash)\n.*?^```/gms) ?? [])
    .flatMap((block) => block.replaceAll('\\\n', '').match(/(?<=^(?:npx )?parlance )[^#>|&;\n]+/gm) ?? [])
    .filter((line) => !/\$|--help|--version|^completion/.test(line));
  expect(lines.length).toBeGreaterThan(30);
  for (const line of lines) await expect(parse(line), line).resolves.toBeDefined();
});

test('the reference page is current: run `npm run docs:cli`', async () => {
  expect(readFileSync(CLI_PAGE, 'utf8')).toBe(await cliPage());
});

test.each([
  ['trian', 'Did you mean train?'],
  ['train', 'Usage: parlance train <recipe>'],
  ['sweep s.yaml --job 2', 'Unknown argument: job'],
  ['sweep s.yaml --jobs two', '--jobs needs a number'],
  ['sweep s.yaml --out', 'Not enough arguments following: out'],
  ['sweep s.yaml --out ""', '--out needs a value'],
  ['sweep s.yaml --out a --out b', '--out is given more than once'],
])('%s is refused', async (line, expected) => {
  await expect(async () => parse(line)).rejects.toThrow(expected);
});

test('bad usage exits with 2, and leaves stdout empty', async () => {
  expect(await runCli(['--json'])).toEqual({
    code: 2,
    stdout: '',
    stderr: 'error: Name a command.\nSee `parlance --help`.\n',
  });
});

test('help shows examples, and loads no package but yargs', async () => {
  const { code, stdout, stderr } = await runCli(['help', 'sweep'], { env: { NODE_DEBUG: 'esm' } });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Examples:\n +# .*\n +parlance sweep /)]);
  expect(stderr).toContain('node_modules/yargs/');
  expect(stderr).not.toMatch(/packages\/(?!cli\/)\w+\/dist|cli\/dist\/commands/);
});

test.each([
  ['tra', ['train']],
  ['train x --res', ['--resume']],
  ['train x --device ""', ['cpu', 'gpu']],
  ['runs s', ['sync']],
  // So that bash offers file names.
  ['train x --corpus ""', []],
])('bash completes %s', (typed, expected) => {
  const script = `
    node=$1 cli=$2
    parlance() { "$node" "$cli" "$@"; }
    eval "$(parlance completion)"
    COMP_WORDS=(parlance ${typed}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    _parlance_yargs_completions; echo "\${COMPREPLY[@]}"`;
  const env = { ...process.env, SHELL: '/bin/bash', ZSH_NAME: undefined };
  const printed = execFileSync('bash', ['-c', script, 'bash', process.execPath, CLI], {
    env,
    encoding: 'utf8',
  });
  expect(printed.match(/\S+/g) ?? []).toEqual(expected);
});
