import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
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

  test('they are drafted as an alias file, and a pair marked as two people is not suggested again', async () => {
    const files = {
      'a.txt': 'Ana Ruiz: One.\nBo Lund: Two.\n',
      'b.txt': 'Ana Ruiz: Three.\nBo L: Four.\n',
      'c.txt': 'ana ruiz: Five.\nBo Lund: Six.\n',
    };
    const aliasDraft = join(folderWith({}), 'names.csv');
    const header = 'alias,speaker,same,alias_documents,speaker_documents\n';
    expect((await ingestFolder(files, { aliasDraft })).report.aliasDraft).toBe(aliasDraft);
    expect(readFileSync(aliasDraft, 'utf8')).toBe(
      `${header}ana ruiz,Ana Ruiz,yes,1,2\nBo L,Bo Lund,yes,1,2\n`,
    );

    const edited = `${header}ana ruiz,Ana Ruiz,yes,1,2\nBo L,Bo Lund,No,1,2\n`;
    writeFileSync(aliasDraft, edited);
    const options = { aliasDraft, aliases: aliasDraft };
    expect((await ingestFolder(files, options)).report).toMatchObject({ speakers: 3, similarNames: [] });

    const { report } = await ingestFolder(
      { ...files, 'd.txt': 'Lund, Bo: Seven.\nAna Ruiz: Eight.\n' },
      options,
    );
    expect(report.similarNames).toEqual([['Bo Lund', 'Lund, Bo']]);
    expect(readFileSync(aliasDraft, 'utf8')).toBe(edited);
    expect(readFileSync(report.aliasDraft, 'utf8')).toBe(
      `${header}"Lund, Bo",Bo Lund,yes,1,2\nana ruiz,Ana Ruiz,yes,,4\nBo L,Bo Lund,no,1,2\n`,
    );
  });

  test.each([
    ['alias,speaker,same\na,b,perhaps\n', /:2: same is "perhaps"/],
    ['alias,speaker,same\na,c,yes\nb,c,yes\na,b,no\n', /"a" and "b" are two people/],
  ])('the alias file %j is refused', async (text, message) => {
    await expect(ingestFolder(calls, { aliases: table(text) })).rejects.toThrow(message);
  });

  test("link's file names the voices, of the transcripts or of their corpus", async () => {
    const speakerMap = table(
      'id,person,probability\nmay/call/SPEAKER_00,p1,0.9\njune/call/SPEAKER_01,p1,0.9\nmay/call/SPEAKER_01,,\nnone,p2,1\n',
    );
    const { out } = await ingestFolder(calls);
    for (const result of [
      await ingestFolder(calls, { speakerMap }),
      await ingestPaths([out], { speakerMap }),
    ]) {
      expect(speakersOf(result)).toEqual(['june/call/SPEAKER_00', 'p1', 'p1', 'may/call/SPEAKER_01']);
      expect(result.report.leftOut).toMatchObject([{ unit: 'rows', count: 1 }]);
    }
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
describe('a reader of your own', () => {
  const shout = { extensions: ['.TXT'], parse: (text) => [{ speaker: 'Ana', text: text.toUpperCase() }] };

  test('is tried first, is found by name, and may replace a built-in one', async () => {
    expect((await ingestFile('a.txt', 'hi', { readers: { shout } })).report.files).toEqual({ shout: 1 });
    expect((await ingestFile('a.bin', 'hi', { readers: { vtt: shout }, format: 'vtt' })).speech).toEqual({
      Ana: ['HI'],
    });
    const picky = { ...shout, recognises: async (_, peek) => (await peek.head()).startsWith('!') };
    expect((await ingestFile('a.txt', 'hi', { readers: { picky } })).report.files).toEqual({ text: 1 });
  });

  test.each([
    [{ extensions: ['txt'] }, /"mine" needs a list of extensions, and either parse/],
    [{ ...shout, parse: () => [{ words: 'hi' }] }, /a\.txt: the reader "mine" failed/],
    [{ ...shout, parse: () => JSON.parse('{') }, /a\.txt: the reader "mine" failed: .*JSON/],
  ])('that is wrong is named (%#)', async (mine, message) => {
    await expect(ingestFile('a.txt', 'hi', { readers: { mine } })).rejects.toThrow(message);
  });
});
