import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { cliJson, runCli, scratchFolder } from '../../../tools/testing/index.js';

const PLUGIN = fileURLToPath(new URL('../../../examples/reader/call-log.ts', import.meta.url));
const scratch = scratchFolder();

function folderWith(name, files) {
  const cwd = join(scratch, name);
  mkdirSync(join(cwd, 'calls'), { recursive: true });
  for (const [file, content] of Object.entries(files)) writeFileSync(join(cwd, 'calls', file), content);
  return cwd;
}

test('--preview shows each format, what is left out and what would be refused, and writes nothing', async () => {
  const cwd = folderWith('preview', {
    'a.txt': 'Title: A trip\nDate: 2 May\n\n[0:01] Ana Ruiz: we left\n[0:05] SPEAKER_01: so early\n',
    'b.txt': 'Ana Ruiz: one\nBo Lund: two\n',
    'c.txt': '<p>one</p>\n<p>two</p>\n',
    'd.csv': 'call,speaker,text\nc1,ana,hello\n',
    'e.png': 'x',
  });
  const { code, stdout } = await runCli(['ingest', 'calls', '--preview', '--out', 'o.arrow'], { cwd });
  expect(code).toBe(0);
  for (const shown of [
    'calls/a.txt (dialogue, the first of 2 files)',
    '1  left out: a header, above the first speech | "Title: A trip"',
    '4  "Ana Ruiz" | "we left"',
    '5  "SPEAKER_01" (local) | "so early"',
    '2  "ana" in "c1" | "hello"',
    'Would be refused: calls/c.txt',
    'in no known format [calls/e.png]',
  ]) {
    expect(stdout).toContain(shown);
  }
  expect(await runCli(['ingest', 'calls', '--out', 'o.arrow'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/c\.txt.*HTML/),
  });
  expect(readdirSync(cwd)).toEqual(['calls']);
});

test("a plugin's format is read beside the built-in ones, and look-alike names are drafted", async () => {
  const cwd = folderWith('plugin', {
    'a.calllog': '0.0|ring\n1.5|say|Ana Ruiz|hello there\n3.0|say|Agent|good day\n',
    'b.txt': 'Ana Ruiz (she/her): one\nAgent: two\n',
  });
  expect(await cliJson(['ingest', 'calls', '--plugin', PLUGIN, '--out', 'o.arrow'], { cwd })).toMatchObject({
    files: { 'call-log': 1, dialogue: 1 },
    speakers: 4,
    leftOut: [{ count: 1, reason: 'an event that is not speech' }],
    aliasDraft: 'o.aliases.csv',
  });
  expect(readFileSync(join(cwd, 'o.aliases.csv'), 'utf8')).toContain('Ana Ruiz (she/her),Ana Ruiz,yes,1,1');
});
