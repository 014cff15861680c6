import { expect, test } from 'vitest';
import { ingestFile, ingestFolder, jsonl } from './ingesting.js';

const SPEECH = { Ana: ['one two', 'five'], Bo: ['three four'] };
const ROWS = [
  ['Ana', 'one two'],
  ['Bo', 'three four'],
  ['Ana', 'five'],
];
const tableOf = (header, delimiter) =>
  [header, ...ROWS.map(([name, text], at) => [`0:0${at}`, name, text])]
    .map((row) => row.join(delimiter))
    .join('\n');

test.each([
  ['a.txt', tableOf(['Time', 'Speaker', 'Transcription'], ',')],
  ['a.txt', `An export\n\n${tableOf(['begin', 'spk', 'words'], ';')}`],
  ['a.dat', tableOf(['startTime', 'speakerId', 'sentence'], '\t')],
  [
    'a.md',
    `| Start | Speaker | Text |\n|---|:--|---|\n${ROWS.map(([name, text]) => `| 1 | ${name} | ${text} |`).join('\n')}`,
  ],
  ['a.txt', jsonl(ROWS.map(([speaker, text]) => ({ session: 's1', speaker, text })))],
  ['a.jsonl', jsonl(ROWS.map(([speaker, text]) => ({ file: 'a.wav', speaker, words: text.split(' ') })))],
])('%s is a table, whatever its extension and its names (%#)', async (name, text) => {
  expect((await ingestFile(name, text)).speech).toEqual(SPEECH);
});

test("a column of each row's own file is no conversation, and gets a warning", async () => {
  const { report } = await ingestFile(
    'a.jsonl',
    jsonl(ROWS.map(([speaker, text], at) => ({ file: `${at}.txt`, speaker, text }))),
  );
  expect(report).toMatchObject({ documents: 3, conversations: 0 });
  expect(report.notes.join()).toMatch(/not taken as text or labels: "file"/);
});

test('a table that counts words is not read for them', async () => {
  const { report } = await ingestFolder({
    'a.txt': 'Ana: hi\nBo: hello\n',
    'calls.csv': 'call,words\na,2\n',
    'calls.json': '[{"call":"a","words":2}]',
  });
  expect(report).toMatchObject({
    documents: 2,
    leftOut: [{ count: 2, reason: expect.stringMatching(/no text column/) }],
  });
});

test.each([
  [
    'opens one row and closes in the next',
    ['"cold she said', 'and left" so'],
    ['"cold she said', 'and left" so'],
  ],
  ['would close properly', ['"cold she said', 'and left"'], ['"cold she said', 'and left"']],
  ['is never closed', ['one', '"two'], ['one', '"two']],
  ['stands inside', ['"Hi," she said', '12" wide'], ['"Hi," she said', '12" wide']],
  ["is a spreadsheet's", ['"said ""no"""', '"one\n\ntwo"', '"a\tb"'], ['said "no"', 'one', 'two', 'a\tb']],
])('between tabs, a quotation mark that %s swallows nothing', async (_, cells, expected) => {
  for (const row of [(text) => `0\t${text}`, (text) => `${text}\t0`]) {
    const text = [row('text').replace('0', 'start'), ...cells.map(row)].join('\n');
    expect((await ingestFile('a.tsv', text)).documents[0].utterances).toEqual(expected);
  }
});

test('a table that names a speaker only at a change is refused, or read with --unnamed previous', async () => {
  const text = 'call,speaker,text\nc,Ana,one\nc,,two\nc,,three\nc,Bo,four\nc,,five\n';
  await expect(ingestFile('a.csv', text)).rejects.toThrow(/3 of its 5 rows name no speaker/);
  expect((await ingestFile('a.csv', text, { unnamed: 'previous' })).speech).toEqual({
    Ana: ['one', 'two', 'three'],
    Bo: ['four', 'five'],
  });
});

test('labels that differ only in case or spacing get a warning', async () => {
  const topics = ['Old boats', 'old-boats', '1.10', '11.0'];
  const { report } = await ingestFile('a.jsonl', jsonl(topics.map((topic) => ({ topic, text: 'one' }))));
  expect(report.notes.join()).toMatch(/topics differ.*\(groups: 1\): "Old boats" and "old-boats"\./);
});

test('a cell that holds a whole transcript gets a warning', async () => {
  const text = jsonl([{ speaker: 'ana', text: 'SPEAKER_00: hello\nSPEAKER_01: hi' }]);
  expect((await ingestFile('a.jsonl', text)).report.notes.join()).toMatch(/several voices/);
});
