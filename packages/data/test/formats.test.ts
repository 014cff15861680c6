import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { groupBy } from '@parlance/core';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PYTHON } from '../../../tools/testing/index.js';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';
import { INVENTED_FORMATS } from '../../../tools/testing/invented-formats.js';
import {
  writeInventedFisher,
  writeInventedPan,
  writeInventedSwda,
} from '../../../tools/testing/invented-layouts.js';
import { readTranscript } from '../src/index.js';
import { spokenWords } from '../src/readers/swda.js';
import { folderWith, ingestFile, ingestFolder, ingestPaths, jsonl } from './ingesting.js';

const TURNS = [
  ['Zoë Adams', 'Well, shall we start?'],
  ['李明', '好的，我准备好了。'],
  ['Zoë Adams', 'Point one: the café, at 10:30.'],
  ['李明', 'Да, согласен.'],
];
const timing = (at, mark = '.') => `00:00:0${at}${mark}000 --> 00:00:0${at}${mark}900`;
const rows = TURNS.map(([speaker, text]) => ({ conversation: 'call', speaker, text }));

const SAVINGS = {
  'with a byte-order mark': (text) => `\ufeff${text}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'as UTF-16LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'as UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'with blank lines at the end': (text) => `${text}\n\n\n`,
};

const WORDS =
  "well so i we you Yes, think mean know isn't left boat café naïve да R&D 42 five rain today? later. uh-huh".split(
    ' ',
  );
const conversations = fc
  .tuple(
    fc.shuffledSubarray(['Zoë Adams', 'Bo Lund', "Cy O'Neil", '李明', 'Анна Ли'], {
      minLength: 2,
      maxLength: 3,
    }),
    fc.array(fc.array(fc.constantFrom(...WORDS), { minLength: 2, maxLength: 12 }), {
      minLength: 6,
      maxLength: 12,
    }),
  )
  .map(([names, said]) =>
    said.map((words, at) => ({ speaker: names[at % names.length], text: words.join(' ') })),
  );

describe.each(Object.entries(INVENTED_FORMATS))('%s', (_, { format, write, isNumbered }) => {
  const expectSame = (documents, turns) => {
    const expected = [...groupBy(turns, ({ speaker }) => speaker)];
    expect(documents.map(({ utterances }) => utterances)).toEqual(
      expected.map(([, own]) => own.map(({ text }) => text)),
    );
    const speakers = documents.map(({ speaker }) => speaker);
    if (isNumbered) expect(new Set(speakers.filter(Boolean)).size).toBe(expected.length);
    else expect(speakers).toEqual(expected.map(([name]) => name));
  };
  const read = (files, options) => readTranscript(join(folderWith(files), Object.keys(files)[0]), options);
  const [turns] = fc.sample(conversations, { seed: 2, numRuns: 1 });
  const [[name, content], ...others] = Object.entries(write(turns));

  test('gives back the words and speakers of any conversation', async () => {
    const property = fc.asyncProperty(conversations, async (own) => expectSame(await read(write(own)), own));
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });

  test('is recognised in a folder', async () => {
    const { documents, report } = await ingestFolder(write(turns));
    expectSame(documents, turns);
    expect(report.files).toEqual({ [format]: 1 });
  });

  test('is read however it is saved, gzipped, and under another name with --format', async () => {
    const beside = Object.fromEntries(others);
    for (const save of typeof content === 'string' ? Object.values(SAVINGS) : []) {
      expectSame(await read({ [name]: save(content), ...beside }), turns);
    }
    expectSame(await read({ [`${name}.gz`]: gzipSync(content), ...beside }), turns);
    expectSame(await read({ 'export.bin': content, ...beside }, { format }), turns);
  });
});

test('SRT names a speaker only at a change, and a sentence may run over cues', async () => {
  const cues = ['Ana: I was going to', 'say something.', 'Never mind.', 'Bo: Go on.', 'Please.'];
  const text = cues.map((cue, at) => `${at + 1}\n${timing(at, ',')}\n${cue}\n`).join('\n');
  expect((await ingestFile('a.srt', text)).speech).toEqual({
    Ana: ['I was going to say something.', 'Never mind.'],
    Bo: ['Go on.', 'Please.'],
  });
});

test('speech without a name is reported, or goes to the speaker before', async () => {
  const text = JSON.stringify({ segments: [{ speaker: 'Ana', text: 'One.' }, { text: 'Two.' }] });
  const { speech, report } = await ingestFile('a.json', text);
  expect(speech).toEqual({ Ana: ['One.'] });
  expect(report.leftOut).toMatchObject([{ count: 1, unit: 'utterances' }]);
  expect((await ingestFile('a.json', text, { unnamed: 'previous' })).speech).toEqual({
    Ana: ['One.', 'Two.'],
  });
});

test('Amazon Transcribe joins words to speakers by start time, or by channel', async () => {
  const word = (content, time) => ({
    type: 'pronunciation',
    start_time: `${time}`,
    end_time: `${time + 0.2}`,
    alternatives: [{ content }],
  });
  const stop = { type: 'punctuation', alternatives: [{ content: '.' }] };
  const items = [word('Good', 0.1), word('morning', 0.5), stop, word('Hello', 0.9), stop];
  const segment = (speaker_label, ...times) => ({
    speaker_label,
    items: times.map((time) => ({ start_time: `${time}` })),
  });
  const read = async (more) =>
    (await ingestFile('a.json', JSON.stringify({ results: { transcripts: [], items, ...more } }))).speech;
  expect(
    await read({ speaker_labels: { segments: [segment('spk_0', 0.1, 0.5), segment('spk_1', 0.9)] } }),
  ).toEqual({
    'a/spk_0': ['Good morning.'],
    'a/spk_1': ['Hello.'],
  });
  const channels = [items.slice(0, 3), items.slice(3)].map((own, at) => ({
    channel_label: `ch_${at}`,
    items: own,
  }));
  expect(await read({ channel_labels: { channels } })).toEqual({
    'a/ch_0': ['Good morning.'],
    'a/ch_1': ['Hello.'],
  });
});

describe('tables as spreadsheets save them', () => {
  const expected = [
    { id: '007', speaker: 'ana', utterances: ['één; twee, drie'] },
    { id: '7', speaker: 'bo', utterances: ['said "no"'] },
  ];
  const semicolons = 'id;speaker;text\n007;ana;"één; twee, drie"\n7;bo;"said ""no"""\n';
  test.each([
    ['semicolons', semicolons],
    ["Excel's sep line", `sep=;\n${semicolons}`],
    [
      'a title, header case and empty rows',
      'My export,,\n\n ID , Speaker ,TEXT\n007,ana,"één; twee, drie"\n,,\n\n7,bo,"said ""no"""\n',
    ],
  ])('%s', async (_, text) => {
    expect((await ingestFile('a.csv', text)).documents).toMatchObject(expected);
  });

  test('Windows-1252 is refused with the flag that reads it', async () => {
    const bytes = Buffer.from(semicolons, 'latin1');
    await expect(ingestFile('a.csv', bytes)).rejects.toThrow(/not UTF-8.*--encoding windows-1252/);
    expect((await ingestFile('a.csv', bytes, { encoding: 'windows-1252' })).documents).toMatchObject(
      expected,
    );
  });

  test('other column names are mapped', async () => {
    const text = semicolons.replace('speaker;text', 'Agent ID;Message');
    await expect(ingestFile('a.csv', text)).rejects.toThrow(/--column text=NAME/);
    const { documents } = await ingestFile('a.csv', text, {
      columns: { speaker: 'Agent ID', text: 'message' },
    });
    expect(documents).toMatchObject(expected);
  });
});

test.each([
  ['a.jsonl', '{"id":"a","text":"one"}\n{"id":"b",}\n', /a\.jsonl:2: not valid JSON/],
  [
    'a.jsonl',
    jsonl([
      { id: 'a', text: 'one' },
      { id: 'a', text: 'two' },
    ]),
    /"a"/,
  ],
  ['a.jsonl', jsonl([{ text: 'one', split: 'holdout' }]), /a\.jsonl:1: split is "holdout"/],
  [
    'a.jsonl',
    `{"text":"one","meta":${'['.repeat(100)}${']'.repeat(100)}}`,
    /nested deeper than the limit of 64/,
  ],
  ['a.jsonl', jsonl([{ text: 'one', speaker: 'x'.repeat(5000) }]), /speaker is longer than the limit/],
  ['a.jsonl.gz', gzipSync(jsonl(rows)).subarray(0, 40), /damaged or cut short/],
  ['a.csv', 'id,speaker,text\n1,ana,one, two\n', /a\.csv:2: the row has 4 cells/],
  ['a.csv', 'id,speaker,text\n1,1.2E+15,one\n', /a spreadsheet has rounded it/],
  ['a.parquet', 'not Parquet at all', /is not Parquet/],
  ['a.xlsx', 'PK', /Save the sheet as CSV/],
])('bad input %# is refused with its cause', async (name, content, message) => {
  await expect(ingestFile(name, content)).rejects.toThrow(message);
});

test('a line past the limit is refused', async () => {
  const text = `{"text":"one"}\n{"text":"${'x'.repeat(33 << 20)}"}`;
  await expect(ingestFile('a.jsonl', text)).rejects.toThrow(/a\.jsonl:2: the line is longer than the limit/);
});

test('any text survives JSONL and CSV', async () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 }).map((inner) => `<${inner}>`);
  const property = fc.asyncProperty(fc.array(text, { minLength: 1, maxLength: 5 }), async (texts) => {
    const csv = `id,text\n${texts.map((one, at) => `d${at},"${one.replaceAll('"', '""')}"`).join('\n')}`;
    for (const [name, content] of [
      ['a.csv', csv],
      ['a.jsonl', jsonl(texts.map((one) => ({ text: one })))],
    ]) {
      const { documents } = await ingestFile(name, content);
      expect(documents.map(({ utterances }) => utterances)).toEqual(texts.map((one) => [one]));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

describe('published corpora', () => {
  const invented = inventedCorpus({ speakers: 8, calls: 2, utterances: 5 });

  test("SwDA's markup goes, and fillers and repairs stay", () => {
    const units = [
      '{D So, } {F uh, } [ I guess, + I think ] <laughter> --',
      '-- #it is# ((red)). / *[[typo]]',
      '<<very faint>> a wh-, /',
    ];
    expect(spokenWords(units)).toBe('So, uh, I guess, I think it is red. a wh-,');
    expect(spokenWords(['<Laughter>.'])).toBe('');
  });

  test('SwDA takes its speakers and topics from its table', async () => {
    const { documents } = await ingestPaths([writeInventedSwda(folderWith({}), invented)]);
    const labels = ({ speaker, topic, gender, utterances }) => [speaker, topic, gender, utterances.length];
    expect(documents.map(labels)).toEqual(invented.map(labels));
  });

  test("Fisher's two transcriptions share ids, and calls keep their zeros", async () => {
    const parts = writeInventedFisher(folderWith({}), invented);
    const [ldc, bbn] = [await ingestPaths(parts), await ingestPaths(parts, { format: 'fisher-bbn' })];
    expect([ldc.report, bbn.report]).toMatchObject([{ documents: 16, speakers: 8 }, { documents: 14 }]);
    expect(ldc.documents[0]).toMatchObject({
      conversation: '00001',
      topic: 'ENG01',
      gender: invented[0].gender,
    });
    expect(ldc.documents[0].utterances[0]).toBe(invented[0].utterances[0]);
    const { id, speaker, utterances } = bbn.documents[0];
    expect([id, speaker, utterances[0].toLowerCase()]).toEqual([
      ldc.documents[0].id,
      ldc.documents[0].speaker,
      `${invented[0].utterances[0]}.`,
    ]);
  });

  test("PAN's repeated texts become one document", async () => {
    const trials = [1, 2].map((other) => ({ left: invented[0].id, right: invented[other].id }));
    const { report, documents } = await ingestPaths([
      writeInventedPan(folderWith({}), invented, trials).pairs,
    ]);
    expect(documents.map(({ speaker }) => speaker)).toEqual(
      invented.slice(0, 3).map(({ speaker }) => speaker),
    );
    expect(report.pairs.map(({ left, same }) => [left, same])).toEqual([
      [documents[0].id, false],
      [documents[0].id, false],
    ]);
  });
});

test('a folder of text takes its speakers from its folders', async () => {
  const { documents } = await ingestFolder({ 'ana/1.txt': 'One.\nTwo.\n', 'bo/1.txt': 'Three.\n' });
  expect(documents).toMatchObject([
    { speaker: 'ana', utterances: ['One.', 'Two.'] },
    { speaker: 'bo', utterances: ['Three.'] },
  ]);
});

test.skipIf(!PYTHON)(
  'pyarrow reads a corpus, and its Parquet, Feather and zip copies are read back',
  async () => {
    const { out, documents } = await ingestFile('rows.jsonl', jsonl(rows));
    const folder = folderWith({ 'calls/rows.jsonl': jsonl(rows) });
    const script = `
import sys, shutil, pyarrow as pa, pyarrow.parquet as pq, pyarrow.feather as feather
table = pa.ipc.open_file(sys.argv[1]).read_all().replace_schema_metadata()
for codec in ("snappy", "zstd"): pq.write_table(table, f"{codec}.parquet", compression=codec, row_group_size=1)
feather.write_feather(table, "lz4.feather")
shutil.make_archive("calls", "zip", ".", "calls")`;
    execFileSync(PYTHON, ['-c', script, out], { cwd: folder });
    for (const name of ['snappy.parquet', 'zstd.parquet', 'lz4.feather', 'calls.zip']) {
      expect((await ingestPaths([join(folder, name)])).documents).toEqual(documents);
    }
  },
);
