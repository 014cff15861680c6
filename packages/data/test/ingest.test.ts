import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TEST_DATA } from '../../../tools/testing/index.js';
import { ingest, normalise, openCorpus, trim } from '../src/index.js';
import { folderWith, ingestFile, ingestFolder, ingestPaths, jsonl, table } from './ingesting.js';

const speakersOf = ({ documents }) => documents.map(({ speaker }) => speaker);
const diarised = 'SPEAKER_00: Hello there.\nSPEAKER_01: Hi.\n';

describe('who speaks', () => {
  const calls = { 'may/call.txt': diarised, 'june/call.txt': diarised };

  test('files of one name are separate conversations, and their labels separate speakers', async () => {
    const { report } = await ingestFolder(calls);
    expect(report).toMatchObject({ documents: 4, speakers: 4, conversations: 2 });
    expect(report.notes.join()).toMatch(/--speaker-map/);
  });

  test('a speaker map joins them, and its unused rows are reported', async () => {
    const speakerMap = table(
      'file,label,speaker,role\nmay/call.txt,SPEAKER_00,ana,agent\njune/call.txt,SPEAKER_01,ana,agent\njune/call.txt,SPEAKER_07,bo,\n',
    );
    const result = await ingestFolder(calls, { speakerMap });
    expect(speakersOf(result)).toEqual(['june/call/SPEAKER_00', 'ana', 'ana', 'may/call/SPEAKER_01']);
    expect(result.documents[1].role).toBe('agent');
    expect(result.report.leftOut).toMatchObject([{ unit: 'rows', count: 1 }]);
  });

  test('a file name that fits two files is refused', async () => {
    const speakerMap = table('file,label,speaker\ncall.txt,SPEAKER_00,ana\n');
    await expect(ingestFolder(calls, { speakerMap })).rejects.toThrow(/call\.txt/);
  });

  test("a table's numbered speakers are local only if the numbering starts afresh", async () => {
    const read = (...pairs) =>
      ingestFile(
        'a.jsonl',
        jsonl(
          pairs.flatMap((pair, call) =>
            pair.map((speaker) => ({ conversation: `c${call}`, speaker, text: 'hello' })),
          ),
        ),
      );
    expect((await read(['A', 'B'], ['A', 'B'], ['A', 'B'])).report.speakers).toBe(6);
    expect((await read(['1', '2'], ['3', '4'], ['1', '3'])).report.speakers).toBe(4);
  });

  test('names that look like one person are reported, and an alias file merges them', async () => {
    const files = {
      'a.txt': 'Ana Ruiz: One.\nBo Lund: Two.\n',
      'b.txt': 'Ana Ruiz (she/her): Three.\nBo Lund: Four.\n',
    };
    expect((await ingestFolder(files)).report).toMatchObject({
      speakers: 3,
      similarNames: [['Ana Ruiz', 'Ana Ruiz (she/her)']],
    });
    const aliases = table('alias,speaker\nAna Ruiz (she/her),Ana Ruiz\n');
    expect((await ingestFolder(files, { aliases })).report).toMatchObject({ speakers: 2, similarNames: [] });
  });

  test('labels come from folders and from metadata', async () => {
    const metadata = [table('speaker,gender\nana,F\n')];
    const { documents } = await ingestFolder(
      { 'cars/ana/1.txt': 'One.', 'pets/bo/1.txt': 'Two.' },
      { folders: 'topic/speaker', metadata },
    );
    expect(documents).toMatchObject([
      { topic: 'cars', speaker: 'ana', gender: 'female' },
      { topic: 'pets', speaker: 'bo' },
    ]);
  });
});

test('trimming is recorded, and does the same to a raw transcript later', async () => {
  const raw = (name) => [
    `I am ${name}`,
    'Thank you for calling, how may I help?',
    `${name} has card 12٣4`,
    'you know',
  ];
  const text = jsonl(['ana', 'bo', 'cy'].map((speaker) => ({ speaker, utterances: raw(speaker) })));
  const { speech, report, trimming } = await ingestFile('a.jsonl', text, {
    skipUtterances: 1,
    maskDigits: true,
    dropScripted: 3,
  });
  expect(speech.ana).toEqual(['ana has card 0000', 'you know']);
  expect(report.leftOut.map(({ count }) => count)).toEqual([3, 3]);
  expect(trim(raw('di'), trimming)).toEqual(['di has card 0000', 'you know']);
});

test('the domain comes from a column, from metadata or from the option', async () => {
  const text = jsonl([
    { id: 'a', domain: 'calls', text: 'one' },
    { id: 'b', text: 'two' },
  ]);
  const domainsWith = async (options) =>
    (await ingestFile('a.jsonl', text, options)).documents.map(({ domain }) => domain);
  expect(await domainsWith({})).toEqual(['calls', undefined]);
  expect(await domainsWith({ metadata: [table('id,domain\nb,radio\n')] })).toEqual(['calls', 'radio']);
  expect(await domainsWith({ domain: 'court' })).toEqual(['court', 'court']);
  await expect(domainsWith({ domain: ' ' })).rejects.toThrow(/--domain needs a name/);
});

test('documents with too few words after trimming are left out and reported', async () => {
  const text = jsonl([
    { id: 'a', utterances: ['hello', 'one two', 'three'] },
    { id: 'b', utterances: ['hello to you all', 'one two'] },
  ]);
  const { documents, report } = await ingestFile('a.jsonl', text, { minWords: 3, skipUtterances: 1 });
  expect(documents.map(({ id }) => id)).toEqual(['a']);
  expect(report.leftOut).toContainEqual({
    count: 1,
    unit: 'documents',
    reason: 'fewer than 3 words (--min-words)',
    examples: ['b'],
  });
});

test('everything that is left out is reported', async () => {
  const { report } = await ingestFolder({
    'a.jsonl': jsonl([
      { id: 'a', text: 'one' },
      { id: 'b', text: ' ' },
    ]),
    'README.txt': 'About these calls.',
    'photo.png': 'x',
    'empty.txt': '',
  });
  expect(report.leftOut.map(({ reason }) => reason).sort()).toEqual([
    'a readme or a licence',
    'empty',
    'in no known format',
    'no text',
  ]);
});

test('a failed ingest leaves the old corpus and nothing else', async () => {
  const folder = folderWith({ 'out.arrow': 'old', 'bad.jsonl': '{"text":"one"}\nnonsense\n' });
  await expect(ingest([join(folder, 'bad.jsonl')], join(folder, 'out.arrow'))).rejects.toThrow(
    /bad\.jsonl:2/,
  );
  expect(readdirSync(folder)).toEqual(['bad.jsonl', 'out.arrow']);
  expect(readFileSync(join(folder, 'out.arrow'), 'utf8')).toBe('old');
});

test('rows are read in any order across batches, and a cut file is refused', async () => {
  const rows = Array.from({ length: 5000 }, (_, at) => ({
    id: `d${at}`,
    text: `${at} ${'word '.repeat(300)}end`,
    meta: { at },
  }));
  const { out } = await ingestFile('a.jsonl', jsonl(rows));
  const corpus = await openCorpus(out);
  const wanted = [4999, 0, 2500, 0];
  expect(await corpus.read(wanted)).toMatchObject(
    wanted.map((at) => ({ id: `d${at}`, utterances: [rows[at].text], meta: { at } })),
  );
  await corpus.close();
  const cut = join(folderWith({ 'cut.arrow': readFileSync(out).subarray(0, 100_000) }), 'cut.arrow');
  await expect(openCorpus(cut)).rejects.toThrow(/cut\.arrow/);
});

test.each([
  ['luarnorm', 'Well, I DON’T know &amp; :) well-known नमस्ते!', "well i don't know well-known नमस्ते"],
  ['normldc', '[laughter] (( i think )) so', 'i think so'],
  ['normldc-strict', '[laughter] (( i think )) so', 'so'],
])('normalisation %s', (name, text, expected) => {
  expect(normalise([text, ' '], name)).toEqual([expected]);
});

describe.skipIf(!existsSync(join(TEST_DATA, 'exports')))('real files', () => {
  test.each([
    ['zoom/transcript.vtt', [57, 8, 6, 10], 'Hey guys, I think we can wait a few more minutes.'],
    ['teams/webvtt_example_03.vtt', [7, 5], 'OK, I think now we should be recording'],
    ['srt/example.srt', [15, 2, 8], 'When you first get started in podcasting,'],
    ['aws-transcribe/03-speaker-identification.json', [11, 10, 3], 'She was gone out into the village'],
    ['whisperx/transcription_with_bad_attribute.json', [26], 'Within the platform, users can share'],
  ])('%s', async (name, utterances, opening) => {
    const { documents } = await ingestPaths([join(TEST_DATA, 'exports', name)]);
    expect(documents.map((document) => document.utterances.length)).toEqual(utterances);
    expect(documents[0].utterances[0].slice(0, opening.length)).toBe(opening);
  });

  test('SwDA is whole, with no markup left', async () => {
    const folder = folderWith({});
    execFileSync('tar', ['-xf', join(TEST_DATA, 'swda.tar.xz'), '-C', folder]);
    const { report, documents } = await ingestPaths([folder]);
    expect(report).toMatchObject({ documents: 2310, speakers: 440, topics: 66 });
    expect(
      documents.flatMap(({ utterances }) => utterances).filter((text) => /[{}[\]<>#+/*()]|--/.test(text)),
    ).toEqual([]);
  });
});
