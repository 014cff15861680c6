// What is particular to the formats of corpus tools, recognisers and services.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { INVENTED_FORMATS, docxOf, paragraph } from '../../../tools/testing/invented-formats.js';
import { readTranscript } from '../src/index.js';
import { folderWith, ingestFile, ingestFolder, jsonl } from './ingesting.js';

const said = async (name, content) =>
  (await readTranscript(join(folderWith({ [name]: content }), name))).flatMap(({ utterances }) => utterances);
const TURNS = [
  { speaker: 'Ana Ruiz', text: 'one two' },
  { speaker: 'Bo Lund', text: 'three four' },
];

describe('CHAT', () => {
  test.each([
    ['so <the boat> [//] the ship [: boat] left .', 'so the boat the ship left.'],
    ['&-uh &+fr &=laughs (.) (be)cause xxx 0is &*INV:mhm no:: +...', 'uh fr- because no...'],
    ['+< you_know ‡ an ice+cream b@l (1.5) ? [+ exc] 10_200', 'you know, an ice-cream b?'],
    ['⌈ a p↑itch ⌉ °soft° ↫s-s↫so⇗', 'a pitch soft so'],
  ])('%s', async (written, expected) => {
    expect(await said('a.cha', `@Begin\n*PAR:\t${written}\n@End\n`)).toEqual([expected]);
  });

  test('a code holds in its file, and takes its role and gender from @ID', async () => {
    const text = '@Begin\n@ID:\teng|x|LOU||female|||Mother|||\n*LOU:\thello .\n*LOU:\t0 [=! waves] .\n@End\n';
    const { documents, report } = await ingestFolder({ 'a.cha': text, 'b.cha': text });
    expect(documents).toMatchObject(
      ['a/LOU', 'b/LOU'].map((speaker) => ({ speaker, role: 'mother', gender: 'female' })),
    );
    expect(report.leftOut).toMatchObject([{ count: 2, reason: 'only noises or markup' }]);
  });
});

test("an aligner's TextGrid gives utterances from its words, and no phones", async () => {
  const tier = (name, items) =>
    `"IntervalTier" "${name}" 0 9 ${items.length}\n${items.map(([from, to, text]) => `${from} ${to} "${text}"`).join('\n')}\n`;
  const words = [
    [0, 1, 'we'],
    [1, 2, 'left'],
    [2, 4, 'sp'],
    [4, 5, '""early""'],
  ];
  const text = `"ooTextFile" "TextGrid" 0 9 <exists> 3 ! "a comment"\n${tier('Ana - phones', [[0, 1, 'W IY']])}${tier('Ana - words', words)}"TextTier" "Bo" 0 9 1 3 "H*"`;
  const { speech, report } = await ingestFile('a.TextGrid', text);
  expect(speech).toEqual({ Ana: ['we left', '"early"'] });
  expect(report.leftOut).toMatchObject([{ unit: 'tiers', count: 2 }]);
});

test("ELAN's text may hang on a tier that only numbers the utterances", async () => {
  const tier = (id, more, kind, link, text) =>
    `<TIER TIER_ID="${id}" ${more}><ANNOTATION><${kind} ANNOTATION_ID="${id}" ${link}><ANNOTATION_VALUE>${text}</ANNOTATION_VALUE></${kind}></ANNOTATION></TIER>`;
  const below = (id, text) =>
    tier(id, 'PARENT_REF="ref@Ana"', 'REF_ANNOTATION', 'ANNOTATION_REF="ref@Ana"', text);
  const tiers =
    tier('ref@Ana', '', 'ALIGNABLE_ANNOTATION', '', 'story.001') +
    below('tx@Ana', 'ona ide') +
    below('ft@Ana', 'she is going');
  expect((await ingestFile('a.eaf', `<ANNOTATION_DOCUMENT>${tiers}</ANNOTATION_DOCUMENT>`)).speech).toEqual({
    Ana: ['ona ide'],
  });
});

test("NIST's markup goes", async () => {
  const stm =
    'r 1 ana 0 1 <O> i;tag { um / uh } (so) { @ / a } left <sil> {NOISE} it(2)\nr 1 inter_segment_gap 1 2\nr 1 ana 2 3 ignore_time_segment_in_scoring\n';
  expect(await said('a.stm', stm)).toEqual(['i um so left it']);
  const ctm = [
    '0 0.5 we',
    '* * <ALT_BEGIN>',
    '0.5 0.5 left',
    '* * <ALT>',
    '0.5 0.5 lift',
    '* * <ALT_END>',
    '3 1 明',
    '4 1 天',
  ];
  expect(await said('a.ctm', ctm.map((line) => `r A ${line}`).join('\n'))).toEqual(['we left', '明天']);
});

test("a CTM's channel A is another voice in each recording", async () => {
  const path = join(folderWith({ 'a.ctm': 'r1 A 0 1 one\nr2 A 0 1 two\n' }), 'a.ctm');
  expect((await readTranscript(path)).map(({ speaker }) => speaker)).toEqual(['r1/A', 'r2/A']);
});

describe('Kaldi', () => {
  const files = {
    text: 'u1 one\nu2 two\n',
    utt2spk: 'u1 s1\nu2 s1\n',
    spk2gender: 's1 f\n',
    'wav.scp': 'u1 a.wav\n',
  };

  test('without segments, each utterance is a recording and keeps its id', async () => {
    const { documents, report } = await ingestFolder(files);
    expect(documents).toMatchObject(
      ['u1', 'u2'].map((id) => ({ id, conversation: id, speaker: 's1', gender: 'female' })),
    );
    expect(report.leftOut).toEqual([]);
    expect((await ingestFolder(files, { rows: 'utterances' })).documents).toMatchObject([
      { utterances: ['one', 'two'] },
    ]);
  });

  test("a subset, or Lhotse's copy, is read once", async () => {
    const supervisions = jsonl([
      { id: 'u2', recording_id: 'u2', start: 0, duration: 1, text: 'two', speaker: 's1' },
    ]);
    const { report } = await ingestFolder({
      ...files,
      'split1/text': 'u1 one\n',
      'split1/utt2spk': 'u1 s1\n',
      'x.jsonl': supervisions,
    });
    expect(report.utterances).toBe(2);
    expect(report.leftOut[0]).toMatchObject({ count: 2, reason: 'the same segment was read already' });
  });

  test('an utterance without a speaker is refused', async () => {
    await expect(ingestFolder({ ...files, utt2spk: 'u1 s1\n' })).rejects.toThrow(
      /text:2: the utterance "u2" is not in utt2spk/,
    );
  });
});

test('JSON is told by its shape, however much text comes first', async () => {
  const text = 'word '.repeat(20_000);
  for (const indent of [0, 1]) {
    const verbose = JSON.stringify(
      { task: 'transcribe', text, segments: [{ text: 'one' }, { text: 'two' }] },
      null,
      indent,
    );
    expect(await said('a.json', verbose)).toEqual(['one', 'two']);
  }
  const row = JSON.stringify({ speaker: 'ana', text, segments: [] });
  expect((await ingestFile('a.json', `${row}\n${row}\n`)).report).toMatchObject({
    files: { jsonl: 1 },
    documents: 2,
  });
});

test('Japanese words are joined without spaces or readings', async () => {
  const items = ['明日', 'は', '雨'].map((content) => ({
    type: 'pronunciation',
    alternatives: [{ content }],
  }));
  expect(await said('a.json', JSON.stringify({ results: { items } }))).toEqual(['明日は雨']);
  const words = ['明日|アシタ', 'は|ワ'].map((word) => ({ word, speakerTag: 1 }));
  expect(await said('a.json', JSON.stringify({ results: [{ alternatives: [{ words }] }] }))).toEqual([
    '明日は',
  ]);
});

test('Word gives the text as it is shown, and a folder names its author', async () => {
  const changed =
    '<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>we l</w:t></w:r><w:del><w:r><w:delText>ost</w:delText></w:r></w:del><w:ins><w:r><w:t>eft</w:t></w:r></w:ins></w:p>';
  const { documents } = await ingestFolder({
    'ana/1.docx': docxOf(changed + paragraph('early')),
    'bo/1.docx': docxOf(paragraph('so')),
  });
  expect(documents[0]).toMatchObject({ speaker: 'ana', utterances: ['we left', 'early'] });
});

test.each(['TextGrid', 'ELAN', 'Word', 'Deepgram', 'WhisperX'])(
  '%s that is cut short is refused, even in a folder',
  async (name) => {
    const [[file, content]] = Object.entries(INVENTED_FORMATS[name].write(TURNS));
    const files = { [file]: content.slice(0, -40), 'b.txt': 'Ana: hi\nBo: hello\n' };
    await expect(ingestFolder(files)).rejects.toThrow(/cut short|damaged|not valid JSON/);
  },
);

test.each([
  [
    'a.json',
    '{"status":"error","text":null,"words":null,"error":"no audio"}',
    /transcription that failed: no audio/,
  ],
  [
    'a.json',
    '{"monologues":[{"elements":[{"type":"text"}]}]}',
    /not Rev's JSON: monologues\.0\.elements\.0\.value/,
  ],
  ['a.stm', 'r 1 ana 0 1 one\nr 1 ana two\n', /a\.stm:2: a line needs the fields/],
  ['a.eaf', `<ANNOTATION_DOCUMENT>${'<a>'.repeat(100)}`, /nested deeper than the limit/],
  ['a.rttm', 'SPEAKER r 1 0.0 1.0 <NA> <NA> s1 <NA> <NA>', /holds no words/],
])('%s %# is refused with its cause', async (name, content, message) => {
  await expect(ingestFile(name, content)).rejects.toThrow(message);
});

describe('a TextGrid of one tier of speech', () => {
  const grid = (tiers) =>
    `"ooTextFile" "TextGrid" 0 9 <exists> ${Object.keys(tiers).length}\n${Object.entries(tiers)
      .map(([name, texts]) => {
        const items = texts.map((text, at) => `${at} ${at + 1} "${text}"`);
        return `"IntervalTier" "${name}" 0 9 ${texts.length}\n${items.join('\n')}`;
      })
      .join('\n')}`;
  const texts = ['we left', 'so early', 'at dawn'];
  const names = ['Ana', 'Bo', 'Ana'];

  test.each([
    ['another tier', { speaker: names, text: texts }],
    ['its text', { text: texts.map((text, at) => `${names[at]}: ${text}`), mood: ['calm', 'calm', 'calm'] }],
  ])('takes its speakers from %s', async (_, tiers) => {
    expect((await ingestFile('a.TextGrid', grid(tiers))).speech).toEqual({
      Ana: ['we left', 'at dawn'],
      Bo: ['so early'],
    });
  });
});

test("a CTM's speaker may follow the word or its confidence, and TED-LIUM's ids are no words", async () => {
  for (const more of ['', '9e-05 ', 'NA lex ']) {
    const { speech } = await ingestFile('a.ctm', `r 1 0 1 one ${more}ana\nr 1 1 1 two ${more}bo\n`);
    expect(speech, more).toEqual({ ana: ['one'], bo: ['two'] });
  }
  expect(await said('a.stm', 'talk 1 ana 0 1 <o> we left (talk-0.0-1.0-F0_M-S1)\n')).toEqual(['we left']);
});

test("the two sides of a call in Kaldi's folder are one conversation", async () => {
  const { documents } = await ingestFolder({
    text: 'u1 one\nu2 two\n',
    utt2spk: 'u1 ana\nu2 bo\n',
    segments: 'u1 c-A 0 1\nu2 c-B 1 2\n',
    reco2file_and_channel: 'c-A c A\nc-B c B\n',
  });
  expect(documents.map(({ id }) => id)).toEqual(['c/ana', 'c/bo']);
});

test("Azure's phrases are put in order, and a channel that copies another is read once", async () => {
  const texts = ['we left at dawn '.repeat(5).trim(), 'and came back late '.repeat(5).trim()];
  const recognizedPhrases = [0, 1].flatMap((channel) =>
    [1, 0].map((at) => ({ channel, offsetInTicks: at, nBest: [{ display: texts[at] }] })),
  );
  expect(await said('a.json', JSON.stringify({ recognizedPhrases }))).toEqual(texts);
});

test("whisper.cpp's tokens are joined into words, and Rev's noises are no words", async () => {
  const transcription = [' The', ' fer', 'ry', ' was', ' late', '.'].map((text) => ({ offsets: {}, text }));
  expect(await said('a.json', JSON.stringify({ transcription }))).toEqual(['The ferry was late.']);
  const elements = ['so', '<laugh>', 'yes'].map((value) => ({ type: 'text', value }));
  expect(await said('a.json', JSON.stringify({ monologues: [{ elements }] }))).toEqual(['so yes']);
});
