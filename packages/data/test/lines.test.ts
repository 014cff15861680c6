import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readTranscript } from '../src/index.js';
import { folderWith, ingestFile, ingestFolder } from './ingesting.js';

const TURNS = [
  ['Ana Ruiz', 'the boat leaves at 10:30'],
  ['Bo Lund', 'i said: bring a coat'],
  ['Ana Ruiz', 'yeah'],
  ['Bo Lund', '10:30 is early - for me'],
];
const SAID = TURNS.map(([, text]) => text);
const speechOf = (ana = 'Ana Ruiz', bo = 'Bo Lund') => ({
  [ana]: [SAID[0], SAID[2]],
  [bo]: [SAID[1], SAID[3]],
});

/** `N` is the name, `T` the speech and `#` a digit that counts the turns. */
const written = (layout, names = ['Ana Ruiz', 'Bo Lund']) =>
  SAID.map((text, at) =>
    layout
      .replaceAll('#', at)
      .replace(/\b[NT]\b|(?<=_)N(?=_)/g, (slot) => (slot === 'N' ? names[at % 2] : text)),
  ).join('\n');
const cues = (texts, gap = 0) =>
  texts
    .map(
      (text, at) =>
        `${at + 1}\n00:${10 + at * gap}:${10 + at},000 --> 00:${10 + at * gap}:${11 + at},000\n${text}\n`,
    )
    .join('\n');

async function read(text, name = 'a.txt', options = {}) {
  const documents = await readTranscript(join(folderWith({ [name]: text }), name), options);
  return Object.fromEntries(documents.map(({ speaker = '', utterances }) => [speaker, utterances]));
}

describe('time marks', () => {
  const MARKS = [
    ...[
      '[00:00:0#]',
      '(0:0#)',
      '{00:0#}',
      '<00:00:0#.500>',
      '【00:0#】',
      '[0#.25]',
      '(1#.5s)',
      '[1m0#s]',
      '**00:0#**',
    ],
    ...[
      '00:00:0#',
      '0:0#',
      '00:00:0#,500',
      '00:00:0#:12',
      '10:1#:00 AM',
      '2025-01-02 09:00:0#',
      '[1/2/25, 9:0#:00 PM]',
    ],
    ...[
      '[00:0#.000 --> 00:0#.900]',
      '[#.00s -> #.90s]',
      '(0:0# - 0:1#)',
      '#.00 #.90',
      '[00:0#](https://example.org/?t=#)',
    ],
  ];
  test.each(MARKS)('%s is never speech, wherever it stands', async (mark) => {
    for (const layout of [
      '@ N: T',
      '@ - N: T',
      'N @: T',
      'N: @ T',
      'N: T @',
      '@\nN: T',
      'N: T\n@',
      'N  @\nT\n',
      '@ N\nT\n',
      'N\n@\nT\n',
      '@\nN\nT\n',
    ]) {
      expect(await read(written(layout.replace('@', mark))), layout).toEqual(speechOf());
    }
    for (const layout of ['@ T', 'T @', '@\nT']) {
      expect(await read(written(layout.replace('@', mark))), layout).toEqual({ '': SAID });
    }
  });

  test.each([
    '[1#]',
    '[#-9#]',
    '(#.52)',
    '#.52',
    '{#0}{#9}',
    '[00.00.0#]',
    '[0分0#秒]',
    'PT#.5S',
    '<<id-7-00#>>',
  ])('%s is told by its rising numbers', async (mark) => {
    expect(await read(written(`${mark} N: T`))).toEqual(speechOf());
    expect(await read(written(`${mark} T`))).toEqual({ '': SAID });
  });

  test.each([
    'N: T [0\'0#"]',
    'N: T /00:0#/',
    'N: T [t=00:0#]',
    'N（00：0#）：T',
    'N (Mar 5, 2024, 10:0# AM): T',
    '@0:0# - N\nT\n',
    '[3/5 10:0# AM] N\nT\n',
  ])('%j has a time too', async (layout) => expect(await read(written(layout))).toEqual(speechOf()));

  test('numbers that people say stay, even if they rise', async () => {
    const lines = [
      '1990 was wet.',
      'We stayed in.',
      '1995 was dry.',
      'We went out.',
      '2000 was both.',
      'So.',
    ];
    expect(await read(lines.join('\n'))).toEqual({ '': lines });
    const numbered = '[Speaker 1] one\n[Speaker 2] two\n[Speaker 3] three\n';
    expect(Object.keys(await read(numbered))).toEqual(['Speaker 1', 'Speaker 2', 'Speaker 3']);
  });

  test('within a line, they go and the words stay', async () => {
    const text = 'Ana: so [00:01:02] we left #00:01:05-3#\nBo: and [inaudible 00:01:09] then (01:12).\n';
    expect(await read(text)).toEqual({ Ana: ['so we left'], Bo: ['and [inaudible] then.'] });
  });

  test('a time that is spoken stays', async () => {
    const lines = [
      'See you at 10:30',
      '5 minutes',
      'It was 3.5 or 4.5',
      '12:15 suits me',
      'John 3:16',
      'Until 11:00',
      'Fine',
    ];
    expect(await read(lines.join('\n'))).toEqual({ '': lines });
    expect(await read(cues(['When?', '10:30']), 'a.srt')).toEqual({ '': ['When?', '10:30'] });
  });
});

describe('labels', () => {
  test.each([
    ...[
      '**N:** T',
      '**N**: T',
      '__N__: T',
      '*N*: T',
      '<b>N</b>: T',
      '- N: T',
      '> N: T',
      '>> N: T',
      '[N]: T',
      '[ N ]: T',
    ],
    ...[
      '[N] T',
      '(N) T',
      '<N> T',
      '【N】T',
      '  N   :   T',
      'N：T',
      'N\tT',
      'N      T',
      'N - T',
      'N — T',
      'N | T',
      '1#  N: T',
    ],
    ...[
      'N:\nT\n',
      'N\nT',
      '**N**\nT\n',
      '**N** (00:0#): T',
      '**[00:0#] N:** T',
      '[00:0#] **N**: T',
      '[N 00:0#] T',
      '[00:0# N] T',
    ],
    ...[
      'N (00:0#):\nT\n',
      'N: (00:0#)\nT\n',
      'N | 00:0#\nT\n',
      'N [00:0#] T',
      '#.0\t#.9\tN\tT',
      'N\t#.0\t#.9\tT',
      '#000\t#900\tN\tT',
    ],
    ...['\u200eN\u200f: T', '09:00:0# From N to Everyone: T', '09:00:0#\t From  N : T'],
    ...[
      '"N": T',
      "'''N:''' T",
      'N:: T',
      'N> T',
      '-[N] T',
      '<span class="a">N</span>: T',
      '![](a.png) **N** 0:0#\nT\n',
    ],
  ])('%j', async (layout) => {
    expect(await read(written(layout))).toEqual(speechOf());
  });

  test.each([
    ['ana ruiz', 'Bo Lund'],
    ['ana ruiz', 'bo'],
    ['Ana', 'Bo'],
    ['ANA', 'BO'],
    ['李明', '王芳'],
    ['Ruiz, Ana (she/her)', "Bo's iPhone"],
    ['SPEAKER_00', 'SPEAKER_01'],
    ['Q', 'A'],
  ])('%s and %s are names in any layout', async (...names) => {
    for (const layout of [
      'N: T',
      '[N] 10:00:0#\nT\n',
      'N  0:0#\nT\n',
      '[N] T',
      '0:0:#.0 --> 0:0:#.9\nN\nT',
    ]) {
      expect(await read(written(layout, names)), layout).toEqual(speechOf(...names));
    }
  });

  test.each([
    ['N. T', 'MR. RUIZ', 'THE WITNESS'],
    ['N. T', 'Q', 'A'],
    ['N T', 'SPEAKER_00', 'SPEAKER_01'],
  ])('%j with %s', async (layout, ...names) => {
    expect(await read(written(layout, names))).toEqual(speechOf(...names));
  });

  test('somebody who speaks once is a speaker, even in lower case', async () => {
    for (const layout of ['N: T', '[N] 10:00:0#\nT\n', 'N  0:0#\nT\n']) {
      const text = `${written(layout)}\n${layout.replace('N', 'cy moss').replace('#', '9').replace('T', 'me too')}`;
      expect(await read(text), layout).toEqual({ ...speechOf(), 'cy moss': ['me too'] });
    }
  });

  test('an aside is no part of a name, and an everyday word that takes turns is one', async () => {
    expect(await read(written('N: T').replace('Ana Ruiz: yeah', 'Ana Ruiz (laughing): yeah'))).toEqual(
      speechOf(),
    );
    expect(Object.keys(await read('Ana: one\nPage: two\n'.repeat(3)))).toEqual(['Ana', 'Page']);
  });

  test('turns that run together on one line are parted', async () => {
    expect(await read('Ana Ruiz: Ready? Bo Lund: Yes. Note: a coat. Ana Ruiz: Go. Bo Lund: Now?')).toEqual({
      'Ana Ruiz': ['Ready?', 'Go.'],
      'Bo Lund': ['Yes. Note: a coat.', 'Now?'],
    });
  });

  test("a cue's id names its speaker if it recurs, or is quoted as Webex does", async () => {
    const withIds = (id) => read(`WEBVTT\n\n${written(`${id}\n00:0#.000 --> 00:0#.900\nT\n`)}`, 'a.vtt');
    expect(await withIds('# "N" (123)')).toEqual(speechOf());
    expect(await withIds('N')).toEqual(speechOf());
    expect(await withIds('Slide #')).toEqual({ '': SAID });
  });

  test('a colon in speech makes no speaker', async () => {
    const lines = [
      'We set out early.',
      'Remember: the blue one.',
      'It rained.',
      'Achtung: it is wet.',
      'We went on.',
      'Remember: no fires.',
      'So we ate.',
    ];
    expect(await read(lines.join('\n'))).toEqual({ '': lines });
    expect(await read(cues(lines), 'a.srt')).toEqual({ '': lines });
    expect(await read(cues(lines.slice(3)), 'a.srt')).toEqual({ '': lines.slice(3) });
    expect(
      await read(cues(['Ana: Go on.', 'Rule one: no fires.', 'Bo: Why?', 'Ana: Wind.']), 'a.srt'),
    ).toEqual({
      Ana: ['Go on.', 'Rule one: no fires.', 'Wind.'],
      Bo: ['Why?'],
    });
  });

  test('a line that only looks labelled goes on with its turn, and the user is told', async () => {
    const text = `${written('N: T\n')}Achtung: wet paint\n`;
    const { speech, report } = await ingestFile('a.txt', text);
    expect(speech['Bo Lund'][1]).toBe(`${SAID[3]} Achtung: wet paint`);
    expect(report.notes.join()).toMatch(/a\.txt:8: "Achtung:" was read as speech/);
  });

  test('a sound in brackets makes no speaker, nor a name that is spoken at the start of a wrapped line', async () => {
    const lines = [
      '[KIDS] Hush.',
      'So.',
      '[Door] Come in.',
      'Well.',
      '[KIDS] Not now.',
      '[Door] Again.',
      'Bye [Door].',
    ];
    expect(await read(cues([...lines, 'Yes.']), 'a.srt')).toEqual({ '': [...lines, 'Yes.'] });
    const text = `${`${written('N: T\n')}\n`.repeat(3)}Bo Lund: I ask you,\nHerr Braun: why?`;
    expect(Object.keys(await read(text))).toEqual(['Ana Ruiz', 'Bo Lund']);
  });

  test('long turns that are wrapped keep their speakers', async () => {
    const more = 'and on it went\n'.repeat(20);
    expect(Object.keys(await read(written(`N: T\n${more}`)))).toEqual(['Ana Ruiz', 'Bo Lund']);
  });

  test.each([
    [
      'short answers',
      ['Ja', 'wir gehen morgen', 'Genau', 'das ist gut', 'Ja', 'und dann', 'Genau', 'so ist es'],
    ],
    [
      'false starts',
      ['I - I think so', 'we - we left', 'I - I know', 'it was late', 'and dark', 'so we slept'],
    ],
    ['capitals', ['YOU KNOW', 'IT WAS LATE', 'YOU KNOW', 'ALL RIGHT THEN', 'IT WAS LATE', 'GOOD NIGHT']],
    ['Chinese', ['对', '我们明天去', '好的', '没有问题', '对', '就这样', '好的']],
    ['noises', ['[laughter] yes', '[noise] i see', '[laughter] no', '[noise]']],
  ])("one person's %s are not labels", async (_, lines) => {
    expect(await read(lines.join('\n'))).toEqual({ '': lines });
    expect(await read(lines.map((line, at) => `0:0${at}\n${line}`).join('\n'))).toEqual({ '': lines });
  });

  test('role codes and numbered voices hold in their own file', async () => {
    const text =
      'INV: one\nZED: two\nFacilitator: three\nRoom 4 (Speaker 1): four\nAna Ruiz: five\nINV: six\n';
    expect((await ingestFolder({ 'a.txt': text, 'b.txt': text })).report.speakers).toBe(9);
  });
});

describe('headers, footers and notices', () => {
  test.each([
    ['fields', 'Title: A trip\nDate: 2 May 2025\nBoat: the small one\n\n', '', 3],
    ['fields of other names', 'Onderwerp: boten\nPlaats: de haven\n\n', '', 2],
    [
      'fields that introduce the speakers',
      'A trip\nDate: 2 May 2025\nInterviewer: Cy Moss\nSubject: Di Holt\n',
      '',
      4,
    ],
    ['a footer below a rule', '', '\n\n-----\nMade with a program\nAll rights reserved', 2],
    ['a field that no list has', 'Skipper: Moss\n', '', 1],
    ['fields below', '', '\n\nDuration: 12 minutes\nWord count: 1200', 2],
    ['an imprint', '', '\n© 2025 Harbour Radio', 1],
    ['another language', 'Cy Moss a commencé la transcription\n', '\nTranskription nach 00:01:30 beendet', 2],
    ['a last paragraph', '', '\n\nThis text may hold errors.', 1],
    [
      'notices',
      'AI-generated content may be incorrect\n',
      '\nCy Moss left the meeting\n[Tape changed]\nEND OF TRANSCRIPT\nthank you for reading',
      5,
    ],
  ])('%s', async (_, above, below, count) => {
    const { speech, report } = await ingestFile('a.txt', above + written('N: T') + below);
    expect(speech).toEqual(speechOf());
    expect(report.leftOut.reduce((all, own) => all + own.count, 0)).toBe(count);
  });

  test('headings and the heads of pages go', async () => {
    expect(await read(written('N: T\n\n2 May 2025, sheet #\n'))).toEqual(speechOf());
    expect(await read(written('@ The boat\n\nN: T\n').replaceAll('@', '##'))).toEqual(speechOf());
  });

  test("a title above one person's timed lines goes", async () => {
    expect(await read(`Audio file\ntrip.m4a\n\n${written('00:00:1#\nT')}`)).toEqual({ '': SAID });
    expect(await read(`Language is English\n${written('[00:1#] T')}`)).toEqual({ '': SAID });
    expect(await read(written('0:1#\n1# seconds\nT'))).toEqual({ '': SAID });
  });

  test('speech that sounds like a notice stays', async () => {
    const said = ['Bo left the meeting', 'we stopped recording', 'the meeting ended', 'end of transcript'];
    expect(await read(said.map((text, at) => `${at % 2 ? 'Bo' : 'Ana'}: ${text}`).join('\n'))).toEqual({
      Ana: [said[0], said[2]],
      Bo: [said[1], said[3]],
    });
  });

  test('where turns have paragraphs, the last one has too', async () => {
    expect((await read(written('N: T\n\nand more\n')))['Bo Lund'][1]).toBe(`${SAID[3]} and more`);
  });

  test('copied from Teams, initials and repeated names go, and a name may head several lines', async () => {
    const text =
      'AR\n\nAna Ruiz\n0 minutes 3 seconds0:03\nAna Ruiz 0 minutes 3 seconds\nhello\nAna Ruiz 1 minute\nanyone\nBL\n\n' +
      'Bo Lund\n1 minute 2 seconds1:02\nBo Lund 1 minute 2 seconds\nOK\n';
    expect(await read(text)).toEqual({ 'Ana Ruiz': ['hello', 'anyone'], 'Bo Lund': ['OK'] });
  });

  test("Meet's Markdown", async () => {
    const text = `# A trip \\- Transcript\n\n### 00:00:00\n\n${written('**N:** T  ')}\n\n### **Transcription ended after 00:01:00**\n\n*A program wrote this.*`;
    expect(await read(text, 'a.md')).toEqual(speechOf());
  });

  test("whisper.cpp's tokens go, and a voice that it cannot place is nobody's", async () => {
    const text =
      '(speaker 0) one\n(speaker ?) two\n(speaker 1) three [SPEAKER_TURN]\n[BLANK_AUDIO]\n(speaker 0) four\n';
    expect(await read(text)).toEqual({ 'speaker 0': ['one', 'four'], 'speaker 1': ['three'] });
  });
});

describe('repeated text', () => {
  test.each([
    [
      'rolls by lines',
      [
        'we set out',
        'we set out\nat dawn',
        'at dawn\nin the rain',
        'in the rain\nin the rain',
        'in the rain\nso',
      ],
      ['we set out', 'at dawn', 'in the rain', 'in the rain', 'so'],
    ],
    ['rolls three lines', ['a b\nc d\ne f', 'c d\ne f\ng h', 'e f\ng h\ni j'], ['a b c d e f', 'g h', 'i j']],
    [
      'grows',
      ['We', 'We set.', 'We set out', 'We set out early.', 'It', 'It rained.'],
      ['We set out early.', 'It rained.'],
    ],
    ['grows without spaces', ['今日', '今日は', '今日は雨です'], ['今日は雨です']],
    ['slides by words', ['a b c d', 'b c d e', 'c d e f'], ['a b c d e f']],
    [
      'is highlighted, and then said again',
      ['<u>no</u> no', 'no no', 'no <u>no</u>', '<u>no</u> no', 'no <u>no</u>'],
      ['no no', 'no no'],
    ],
    [
      'is highlighted in colour',
      ['<font color="red">go</font> on', 'go <font color="red">on</font>', 'well', 'then'],
      ['go on', 'well', 'then'],
    ],
  ])('is read once where it %s', async (_, texts, expected) => {
    expect(await read(cues(texts), 'a.srt')).toEqual({ '': expected });
  });

  test('rolls beneath a label that stays', async () => {
    const texts = [
      'Ana: we set out',
      'Ana: we set out\nat dawn',
      'Ana: at dawn\nin the rain',
      'Bo: in the rain',
    ];
    expect(await read(cues(texts), 'a.srt')).toEqual({
      Ana: ['we set out', 'at dawn', 'in the rain'],
      Bo: ['in the rain'],
    });
  });

  test('is kept where people repeat themselves', async () => {
    const texts = [
      'No.',
      'No.',
      'No.',
      'I know.',
      'I know you do.',
      'We set out at dawn.',
      'We set out at dawn.',
      'Did you?',
      'Yes.',
      'Well.',
    ];
    expect(await read(cues(texts), 'a.srt')).toEqual({ '': texts });
    const chorus = Array(3).fill('row the boat ashore');
    expect(await read(cues(chorus, 1), 'a.srt')).toEqual({ '': chorus });
  });
});

test('entities are decoded, and scripts without spaces gain none', async () => {
  expect(await read('Ana: caf&eacute; isn&#39;t R&D\nBo: 3 &lt; 4\n')).toEqual({
    Ana: ["café isn't R&D"],
    Bo: ['3 < 4'],
  });
  expect(await read(cues(['明日は\n雨です', '3 < 4 and\n5 > 4']), 'a.srt')).toEqual({
    '': ['明日は雨です', '3 < 4 and 5 > 4'],
  });
  expect(await read(cues(['it&amp;#39;s', 'isn&amp;#39;t']), 'a.srt')).toEqual({ '': ["it's", "isn't"] });
  expect(await read('{"segments":[{"text":"it&#39;s"}]}', 'a.json')).toEqual({ '': ["it's"] });
  expect(await read('李明：我们\n明天去\n王芳：好\n李明：走\n')).toEqual({
    李明: ['我们明天去', '走'],
    王芳: ['好'],
  });
});

describe('when unsure', () => {
  test.each([
    ['HTML', written('<p class="said"><span>T</span></p>'), /HTML or XML/],
    ["NIST's trn", written('T (spk#-001)'), /trn/],
    ['RTF', `{\\rtf1\\ansi\n${written('T\\par')}}`, /RTF/],
    ['JSON', `[\n${written('[1, {"said": "T"}],')}\n[]]`, /JSON/],
    ['a table', `row\twho\tsaid\n${written('x#\tN\tT\tend')}`, /--column text=NAME/],
    ['labels in a layout that is not known', written('N = T'), /several voices/],
    ['labels within lines', `${written('SPEAKER_0# says T').replaceAll('\n', ' ')}`, /several voices/],
    [
      'few labels',
      `${'We walked along the shore for a long time.\n'.repeat(12)}${written('N: T')}`,
      /most of it has no label/,
    ],
  ])('%s is refused with its likely cause, unless lenient', async (_, text, cause) => {
    await expect(ingestFile('a.txt', text)).rejects.toThrow(cause);
    await expect(read(text)).rejects.toThrow(/pass --format/);
    expect((await ingestFile('a.txt', text, { lenient: true })).report.notes.join()).toMatch(cause);
  });

  test('speech that mostly has no speaker is refused, and every such file is named', async () => {
    const text = JSON.stringify({
      segments: SAID.map((said, at) => ({ text: said, speaker: at ? undefined : 'Ana' })),
    });
    await expect(ingestFolder({ 'a.json': text, 'b.json': text })).rejects.toThrow(
      /a\.json: most.*\n.*b\.json: most.*--unnamed previous/,
    );
    expect((await ingestFile('a.json', text, { unnamed: 'previous' })).speech).toEqual({ Ana: SAID });
  });
});
