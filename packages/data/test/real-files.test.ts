// Files that other people's tools wrote, and small ones in their layouts with the right result for each.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { TEST_DATA } from '../../../tools/testing/index.js';
import { readScores, readTrials } from '../src/index.js';
import { voiceSpans } from '../src/readers/cues/cue-text.js';
import { countWords } from '../src/text/measure.js';
import { folderWith, ingestFile, ingestPaths } from './ingesting.js';

const wordsIn = ({ utterances }) => countWords(utterances.join(' '));
const exported = (name) => join(TEST_DATA, 'exports', name);

describe.skipIf(!TEST_DATA)('real exports', () => {
  // Words were counted apart from Parlance: by webvtt-py, srt, pylangacq, pympi and praatio, or from the raw fields.
  // So were utterances, but for SRT, CTM and Google, where they follow from sentences and pauses.
  test.each([
    ['zoom/transcript.vtt', [57, 8, 6, 10], [600, 67, 145, 254]],
    ['teams/webvtt_example_03.vtt', [7, 5], [34, 29]],
    ['srt/example.srt', [15, 2, 8], [1568, 284, 640]],
    ['aws-transcribe/03-speaker-identification.json', [11, 10, 3], [205, 96, 53]],
    ['whisperx/transcription_with_bad_attribute.json', [26], [268]],
    ['deepgram/dg_speakers.json', [5, 12, 5], [46, 123, 57]],
    ['deepgram/assemblyai_utterances.json', [1], [60]],
    ['google/gcpSttSpeakerDiarization.sample.json', [53, 1], [1764, 2]],
    ['chat/gem.cha', [81, 34], [224, 35]],
    // pylangacq counts 190: it drops the one word that is retraced.
    ['chat/ca.cha', [65, 12], [191, 40]],
    ['elan/sample_2.8.eaf', [399], [1995]],
    ['textgrid/bobby_words.TextGrid', [1], [4]],
    ['nist/lvc_ref.stm', [14, 20, 5, 20], [253, 642, 188, 705]],
    ['nist/lvc_hyp.ctm', [8, 6, 29, 31], [270, 642, 157, 655]],
  ])('%s', async (name, utterances, words) => {
    const { documents } = await ingestPaths([exported(name)]);
    expect(documents.map((document) => document.utterances.length)).toEqual(utterances);
    expect(documents.map(wordsIn)).toEqual(words);
  });

  test.each(['lhotse/supervisions.jsonl.gz', 'lhotse/text', 'lhotse'])('%s', async (name) => {
    const { documents, report } = await ingestPaths([exported(name)]);
    expect(report).toMatchObject({ speakers: 38, conversations: 38, utterances: 38 });
    expect(documents.reduce((all, document) => all + wordsIn(document), 0)).toBe(790);
  });

  test('chat/action.cha has one action and no word', async () => {
    await expect(ingestPaths([exported('chat/action.cha')])).rejects.toThrow(
      /utterances: 1\): only noises or markup/,
    );
  });

  test.each(['entities', 'tags', 'text'])("the W3C's cue tests of %s", async (name) => {
    for (const { text, expectedTree } of JSON.parse(readFileSync(exported(`webvtt/${name}.json`), 'utf8'))) {
      const expected = [...expectedTree.matchAll(/^\| +"(.*?)"$/gms)].map(([, node]) => node).join('');
      const voice = /title="(.+)"/.exec(expectedTree)?.[1];
      // The last cue is there because a file needs some speech.
      const cue = voice ? text.replace(/<v[^>]*>/, '<v>') : text;
      const { documents } = await ingestFile(
        'a.vtt',
        `WEBVTT\n\n00:00.000 --> 00:01.000\n${cue}\n00:09.000 --> 00:10.000\nend\n`,
      );
      expect(documents[0].utterances.slice(0, -1).join(), text).toBe(expected.replace(/\s+/g, ' ').trim());
      expect(voiceSpans(text).find(({ speaker }) => speaker)?.speaker, text).toBe(voice);
    }
    await ingestPaths([exported(`webvtt/${name}.vtt`)]);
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

describe.skipIf(!TEST_DATA)('inputs with their right results', () => {
  const input = (name) => join(TEST_DATA, 'inputs', name);
  const rows = TEST_DATA ? parse(readFileSync(input('expected.csv')), { columns: true }) : [];
  const cases = (command) =>
    rows.filter((row) => command.test(row.command)).map((row) => [row.file, row['right result']]);

  test.each(cases(/^parlance ingest \S+ --out \S+$/))('%s: %s', async (name, expected) => {
    const { report, documents } = await ingestPaths([input(name)]);
    const [counts, rest = ''] = expected.split(/[;:] /);
    const found = { ...report, words: documents.reduce((all, document) => all + wordsIn(document), 0) };
    const stated = [...counts.matchAll(/(\d+) (document|speaker|conversation|utterance|word)/g)];
    expect(stated.length).toBeGreaterThan(1);
    expect(found).toMatchObject(
      Object.fromEntries(stated.map(([, count, unit]) => [`${unit}s`, Number(count)])),
    );
    if (expected.includes(': '))
      expect(documents.flatMap(({ utterances }) => utterances).join(' and ')).toBe(rest);
    if (/header lines/.test(rest))
      expect(report.leftOut).toMatchObject([{ count: parseInt(rest), unit: 'lines' }]);
    if (/warning/.test(rest)) expect(report.notes.join()).toMatch(/differ only in case/);
    expect(documents.filter(({ speaker = '' }) => /[[\]()]/.test(speaker))).toEqual([]);
  });

  test.each(cases(/--trials/))('%s: %s', async (name) => {
    expect(
      (await readTrials(input(name))).map(({ left, right, same }) => `${left} ${right} ${same}`),
    ).toEqual(['d1 d3 true', 'd2 d4 true', 'd1 d4 false', 'd1 d2 false']);
  });

  test.each(cases(/--scores/))('%s: %s', async (name) => {
    expect((await readScores(input(name))).map(({ same, score }) => `${same} ${score}`)).toEqual([
      'true 0.9',
      'true 0.7',
      'false 0.2',
      'false 0.4',
    ]);
  });
});
