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
  ['a.csv', tableOf(['Start (s)', 'Name', 'Text'], ',')],
  ['a.tsv', tableOf(['Begin Time - ss.msec', 'Tier', 'Annotation'], '\t')],
  [
    'a.csv',
    `call,speaker,text\n${ROWS.map(([name, text], at) => `c,**${name}:**,[00:0${at}] ${text}`).join('\n')}\nc,Bo,(pause 0.41)`,
  ],
  ['a.jsonl', jsonl([{ id: 'c', turns: ROWS.map(([speaker, text]) => ({ speaker, text })) }])],
  [
    'a.json',
    JSON.stringify({
      result: { segments: ROWS.map(([name, text]) => ({ speaker: { name }, text, start: 0 })) },
    }),
  ],
  ['a.json', JSON.stringify({ segments: ROWS.map(([name, text]) => ({ speaker_name: name, text })) })],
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

test.each([
  ['role', ['agent', 'customer']],
  ['channel', [0, 1]],
])('without a speaker, the %s tells voices apart, in their own call only', async (column, voices) => {
  const rows = ['a', 'b'].flatMap((call) =>
    ROWS.map(([, text], at) => ({ call, [column]: voices[at % 2], text })),
  );
  const { report, speech } = await ingestFile('a.jsonl', jsonl(rows));
  expect(report.speakers).toBe(4);
  expect(speech[`b/${voices[0]}`]).toEqual(SPEECH.Ana);
});

test('a name that is never repeated is no speaker, and a line that is a number no text', async () => {
  const { report } = await ingestFile('a.csv', 'call,name,text\nc,x,one\nc,y,two\n');
  expect(report.speakers).toBe(0);
  expect(report.notes.join()).toMatch(/not taken as text or labels: "name"/);
  await expect(ingestFile('a.csv', 'speaker,line,said\nAna,1,hello\n')).rejects.toThrow('--column text=NAME');
});

test.each([1, 1000])('a row for each word gives utterances, with %i units a second', async (unit) => {
  const words = [...'abcdefghijkl'].map((word, at) => {
    const start = 0.3 * at + (at > 3 ? 2 : 0);
    return { speaker: at < 8 ? 'Ana' : 'Bo', word, start: start * unit, end: (start + 0.2) * unit };
  });
  expect((await ingestFile('a.jsonl', jsonl(words))).speech).toEqual({
    Ana: ['a b c d', 'e f g h'],
    Bo: ['i j k l'],
  });
});
