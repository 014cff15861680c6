// What people's own scripts, and the examples in the services' manuals, print.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTranscript } from '../src/index.js';
import { folderWith } from './ingesting.js';

const SAID = ['Where is the boat?', 'By the mill.', 'Right.', 'Shall we go?'];
const bothOf = (one, other) => ({ [one]: [SAID[0], SAID[2]], [other]: [SAID[1], SAID[3]] });
const linesOf = (write) => SAID.map((text, at) => write(text, at % 2, at + 1)).join('\n');
const cues = (...texts) =>
  texts.map((text, at) => `${at + 1}\n00:00:0${at},000 --> 00:00:0${at + 1},000\n${text}\n`).join('\n');
const NAMES = ['Ana Ruiz', 'Bo Lund'];

async function read(text, name = 'a.txt') {
  const documents = await readTranscript(join(folderWith({ [name]: text }), name));
  return Object.fromEntries(documents.map(({ speaker = '', utterances }) => [speaker, utterances]));
}

test.each([
  ['a.txt', (text, voice) => `\x1b[32mSpeaker ${voice}: ${text}\x1b[0m`],
  ['a.txt', (text, voice) => `[Speaker:${voice}] ${text}`],
  ['a.txt', (text, voice, at) => `PT${at}.5S Speaker ${voice}: ${text}`],
  ['a.txt', (text, voice, at) => `Speaker ${voice}: ${text} 00h00m0${at}`],
  ['a.txt', (text, voice, at) => `Speaker: ${voice}\nStart time: ${at}.0\nText: ${text}\n`],
  ['a.txt', (text, voice, at) => `10:00:0${at} From Speaker ${voice} to Cy(Direct Message):\n\t${text}`],
  [
    'a.srt',
    (text, voice, at) => `${at}\n00:00:0${at},000 --> 00:00:0${at},900 [Speaker ${voice}]\n${text}\n`,
  ],
  [
    'a.txt',
    (text, voice, at) => `0:0:${at === 3 ? '-1.-170' : '1.0'} --> 0:0:9.0\nSpeaker ${voice}\n${text}`,
  ],
  [
    'a.vtt',
    (text, voice, at) => `WEBVTT\n\n00:0${at}.000 --> 00:09.000\n<v Speaker ${voice}>${text} [0:0${at}]\n`,
  ],
])('numbered voices in %s, layout %#', async (name, write) => {
  expect(await read(linesOf(write), name)).toEqual(bothOf('Speaker 0', 'Speaker 1'));
});

test('a line that goes on with a turn loses its times too', async () => {
  const text = linesOf(
    (said, voice, at) => `${at}.00 ${at}.50\t${NAMES[voice]}:\tSo,\n${at}.50 ${at}.90\t\t${said}`,
  );
  expect((await read(text))['Bo Lund']).toEqual(['So, By the mill.', 'So, Shall we go?']);
});

test("a listener's words inside a turn are the listener's, and an unnamed change is nobody's", async () => {
  const text =
    'I: Where (B: mhm) is it? //B: Hm.//\nB: Here (note: the mill).\nI: Right.\n>> Who, me?\nB: Go.';
  expect(await read(text)).toEqual({
    I: ['Where is it?', 'Right.'],
    B: ['mhm', 'Hm.', 'Here (note: the mill).', 'Go.'],
  });
});

test("whisper.cpp's log and a lyrics file's tags are not speech", async () => {
  const log = 'whisper_model_load: loading model\nwhisper_model_load: n_vocab = 5\nmain: processing a.wav\n';
  const speech = linesOf((text, _, at) => `[00:0${at}.00] ${text}`);
  expect(await read(`${log}${speech}\nwhisper_print_timings: total time = 5 ms`)).toEqual({ '': SAID });
  expect(await read(`[ti:Boat]\n[ar:Ana]\n${speech}`, 'a.lrc')).toEqual({ '': SAID });
});

test('captions that were saved as text are read once, and a speaker who repeats is not', async () => {
  const growing = ['Where is', 'Where is the', SAID[0], 'By the', SAID[1]];
  const zoom = growing.map((text, at) => `[${NAMES[Number(at > 2)]}] 10:00:0${at}\n${text}\n`).join('\n');
  expect(await read(zoom)).toEqual({ 'Ana Ruiz': [SAID[0]], 'Bo Lund': [SAID[1]] });
  const rolling = ['so where did we', 'leave the old boat', 'down by the mill'];
  expect(await read(rolling.flatMap((line) => [line, line, line]).join('\n'))).toEqual({ '': rolling });
  for (const lines of [['yeah', 'yeah i know', 'so', 'so we went', 'home'], Array(9).fill(SAID[0])])
    expect(await read(lines.join('\n'))).toEqual({ '': lines });
});

test.each(['[]', '**'])('a word that is highlighted with %s is read once', async ([open, close]) => {
  const words = ['So', 'where', 'now'];
  const texts = words.map((word) => words.join(' ').replace(word, open + word + close));
  expect(await read(cues(...texts), 'a.srt')).toEqual({ '': ['So where now'] });
});

test("Python's NaN is no error, and stays where it is spoken", async () => {
  const json = '{"segments": [{"text": "a \\"NaN\\" here", "avg_logprob": NaN, "score": -Infinity}]}';
  expect(await read(json, 'a.json')).toEqual({ '': ['a "NaN" here'] });
});

test('the reading above a Japanese word is not said again', async () => {
  expect(await read(cues('<ruby>窯<rt>かま</rt></ruby>です'), 'a.srt')).toEqual({ '': ['窯です'] });
});

test.each([
  ['▁so ▁wh <b> ere', 'so where'],
  ['sil so !SIL where', 'so where'],
  ['so<space>where now', 'so where now'],
])("a CTM's tokens %s", async (tokens, text) => {
  const lines = tokens.split(' ').map((token, at) => `call A 0.${at} 0.1 ${token}`);
  expect(Object.values(await read(lines.join('\n'), 'a.ctm'))).toEqual([[text]]);
});

test.each([
  [(text, voice) => `${text} - ${NAMES[voice]}`, /looks like speaker labels/],
  [(text, voice) => `TRANSCRIBED: Text=${text} Speaker ID=Guest-${voice}`, /looks like a program's log/],
  [(text, voice, at) => `call_${'FM'[voice]}00${at} [${at}.00-${at}.90]: ${text}`, /ids of utterances/],
])('a layout that is not understood is refused: %#', async (write, cause) => {
  await expect(read(linesOf(write))).rejects.toThrow(cause);
});
