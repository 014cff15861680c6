// One conversation, written as each tool would write it. The tests read these back, and the fuzzer damages them.
import { crc32 } from 'node:zlib';

export interface InventedTurn {
  speaker: string;
  text: string;
}

export interface InventedFormat {
  /** The reader that should be recognised. */
  format: string;
  /** The first file holds the speech. */
  write: (turns: readonly InventedTurn[]) => Record<string, string | Buffer>;
  /** The format has no names, only a label for each voice. */
  isNumbered?: boolean;
}

interface Timed extends InventedTurn {
  at: number;
  voice: number;
  start: number;
  end: number;
  words: { word: string; start: number; end: number; voice: number }[];
}

const TURN_SECONDS = 9;
const WORD_SECONDS = 0.25;

function timed(turns: readonly InventedTurn[]): Timed[] {
  const names = [...new Set(turns.map(({ speaker }) => speaker))];
  return turns.map((turn, at) => {
    const [start, voice] = [at * TURN_SECONDS, names.indexOf(turn.speaker)];
    const words = turn.text.split(' ').map((word, place) => ({
      word,
      voice,
      start: start + place * WORD_SECONDS,
      end: start + (place + 1) * WORD_SECONDS,
    }));
    return { ...turn, at, voice, start, end: words.at(-1)!.end, words };
  });
}

const clock = (seconds: number): string => new Date(1000 * seconds).toISOString().slice(11, 23);
const short = (seconds: number): string => `${Math.floor(seconds / 60)}:${clock(seconds).slice(6, 8)}`;
const spelt = (seconds: number): string => `${Math.floor(seconds / 60)} minutes ${seconds % 60} seconds`;
const timing = ({ start, end }: { start: number; end: number }): string =>
  `${clock(start)} --> ${clock(end)}`;
const escaped = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
const quoted = (text: string): string => `"${text.replaceAll('"', '""')}"`;
const json = (value: unknown): string => JSON.stringify(value, null, 1);
const each = <Item>(items: readonly Item[], write: (item: Item, index: number) => string): string =>
  items.map(write).join('');
const wordsOf = (turns: readonly Timed[]): Timed['words'] => turns.flatMap(({ words }) => words);
const wholeText = (turns: readonly Timed[]): string => turns.map(({ text }) => text).join(' ');
const bySpeaker = (turns: readonly Timed[]): Timed[][] =>
  [...new Set(turns.map(({ voice }) => voice))].map((voice) => turns.filter((turn) => turn.voice === voice));

function named(format: string, file: string, write: (turns: Timed[]) => string | Buffer): InventedFormat {
  return { format, write: (turns) => ({ [file]: write(timed(turns)) }) };
}

function numbered(format: string, file: string, write: (turns: Timed[]) => string): InventedFormat {
  return { ...named(format, file, write), isNumbered: true };
}

/** A zip archive of one file, without compression. */
function zipOf(name: string, content: Buffer): Buffer {
  const fields = (...values: [bytes: 2 | 4, value: number][]): Buffer =>
    Buffer.concat(values.map(([bytes, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)));
  const entry = fields(
    [2, 20],
    [2, 0],
    [2, 0],
    [4, 0],
    [4, crc32(content)],
    [4, content.length],
    [4, content.length],
    [2, name.length],
    [2, 0],
  );
  const local = Buffer.concat([fields([4, 0x04034b50]), entry, Buffer.from(name), content]);
  const central = Buffer.concat([
    fields([4, 0x02014b50], [2, 20]),
    entry,
    Buffer.alloc(14),
    Buffer.from(name),
  ]);
  return Buffer.concat([
    local,
    central,
    fields([4, 0x06054b50], [4, 0], [2, 1], [2, 1], [4, central.length], [4, local.length], [2, 0]),
  ]);
}

export function docxOf(body: string): Buffer {
  const namespace = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
  return zipOf(
    'word/document.xml',
    Buffer.from(`<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`),
  );
}

export function paragraph(...lines: string[]): string {
  return `<w:p><w:r>${lines.map((line) => `<w:t>${escaped(line)}</w:t>`).join('<w:br/>')}</w:r></w:p>`;
}

function textGrid(turns: readonly Timed[], isLong: boolean): string {
  const value = (name: string, text: string | number): string =>
    `${isLong ? `${name} = ` : ''}${typeof text === 'string' ? quoted(text) : text}\n`;
  const heading = (name: string, index: number): string => (isLong ? `${name} [${index + 1}]:\n` : '');
  const span = value('xmin', 0) + value('xmax', turns.at(-1)!.end);
  const tiers = bySpeaker(turns).flatMap((own) => [
    { name: `${own[0].speaker} - words`, items: wordsOf(own).map((word) => ({ ...word, text: word.word })) },
    { name: own[0].speaker, items: own },
  ]);
  return (
    `File type = "ooTextFile"\nObject class = "TextGrid"\n\n${span}${isLong ? 'tiers? ' : ''}<exists>\n${value('size', tiers.length)}` +
    each(
      tiers,
      ({ name, items }, tier) =>
        heading('item', tier) +
        value('class', 'IntervalTier') +
        value('name', name) +
        span +
        value('intervals: size', items.length) +
        each<Pick<Timed, 'start' | 'end' | 'text'>>(
          items,
          ({ start, end, text }, item) =>
            heading('intervals', item) + value('xmin', start) + value('xmax', end) + value('text', text),
        ),
    )
  );
}

function elan(turns: readonly Timed[]): string {
  const value = (text: string): string => `<ANNOTATION_VALUE>${escaped(text)}</ANNOTATION_VALUE>`;
  const slots = each(
    turns,
    ({ at, start, end }) =>
      `<TIME_SLOT TIME_SLOT_ID="s${at}" TIME_VALUE="${1000 * start}"/><TIME_SLOT TIME_SLOT_ID="e${at}" TIME_VALUE="${1000 * end}"/>\n`,
  );
  const tiers = each(
    bySpeaker(turns),
    (own, tier) =>
      `<TIER TIER_ID="t${tier}" PARTICIPANT="${own[0].speaker}" LINGUISTIC_TYPE_REF="said">\n` +
      each(
        own,
        ({ at, text }) =>
          `<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a${at}" TIME_SLOT_REF1="s${at}" TIME_SLOT_REF2="e${at}">${value(text)}</ALIGNABLE_ANNOTATION></ANNOTATION>\n`,
      ) +
      `</TIER>\n<TIER TIER_ID="french${tier}" PARENT_REF="t${tier}" LINGUISTIC_TYPE_REF="about">\n` +
      each(
        own,
        ({ at, text }) =>
          `<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="r${at}" ANNOTATION_REF="a${at}">${value(`en français, ${text}`)}</REF_ANNOTATION></ANNOTATION>\n`,
      ) +
      '</TIER>\n',
  );
  return `<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT>\n<TIME_ORDER>${slots}</TIME_ORDER>\n${tiers}</ANNOTATION_DOCUMENT>\n`;
}

const teamsHeading = ({ speaker, start }: Timed): string => `${speaker}   ${short(start)}`;

export const INVENTED_FORMATS: Record<string, InventedFormat> = {
  "Zoom's WebVTT": named(
    'vtt',
    'a.vtt',
    (turns) =>
      `WEBVTT\n\n${each(turns, (turn) => `${turn.at + 1}\n${timing(turn)}\n${turn.speaker}: ${escaped(turn.text)}\n\n`)}`,
  ),
  "Teams' WebVTT": named(
    'vtt',
    'a.vtt',
    (turns) =>
      `WEBVTT\n\nNOTE made up\n\n${each(turns, (turn) => `0a1b2c3d-0000-4000-8000-0123456789ab/${turn.at}-0\n${timing(turn)}\n<v ${turn.speaker}>${escaped(turn.text).replace(' ', '\n')}</v>\n\n`)}`,
  ),
  SubRip: named('srt', 'a.srt', (turns) =>
    each(
      turns,
      (turn) =>
        `${turn.at + 1}\n${timing(turn).replaceAll('.', ',')}\n${turn.speaker}: <i>${turn.text}</i>\n\n`,
    ),
  ),
  'cues that highlight each word': numbered('srt', 'a.srt', (turns) =>
    each(turns, ({ words, voice }) =>
      each(
        words,
        (lit) =>
          `1\n${timing(lit)}\n[SPEAKER_0${voice}]: ${words.map((own) => (own === lit ? `<u>${own.word}</u>` : own.word)).join(' ')}\n\n`,
      ),
    ),
  ),
  'cues that grow': named(
    'vtt',
    'a.vtt',
    (turns) =>
      `WEBVTT\n\n${each(turns, ({ words, speaker }) =>
        each(
          words,
          (last, place) =>
            `${timing(last)}\n${speaker}: ${escaped(
              words
                .slice(0, place + 1)
                .map(({ word }) => word)
                .join(' '),
            )}\n\n`,
        ),
      )}`,
  ),
  dialogue: named('dialogue', 'a.txt', (turns) =>
    each(turns, ({ speaker, text }) => `${speaker}: ${text}\n`),
  ),
  Otter: named(
    'otter',
    'a.txt',
    (turns) =>
      `${each(turns, ({ speaker, start, text }) => `${speaker}  ${short(start)}\n${text}\n\n`)}Transcribed by https://otter.ai\n`,
  ),
  "Zoom's saved captions": named('dialogue', 'a.txt', (turns) =>
    each(
      turns,
      ({ speaker, start, text }) => `[${speaker}] ${clock(36_000 + start).slice(0, 8)}\n${text}\n\n`,
    ),
  ),
  "Teams' text": named(
    'dialogue',
    'a.txt',
    (turns) =>
      `Weekly call-20250102_090000-Meeting Recording\nJanuary 2, 2025, 9:00AM\n4m 5s\n\n${turns[0].speaker} started transcription\n\n${each(turns, (turn) => `${teamsHeading(turn)}\n${turn.text}\n\n`)}${turns[0].speaker} stopped transcription\n`,
  ),
  "Teams' older text": named('srt', 'a.txt', (turns) =>
    each(
      turns,
      ({ speaker, start, text }) =>
        `0:${Math.floor(start / 60)}:${start % 60}.0 --> 0:${Math.floor(start / 60)}:${start % 60}.90\n${speaker}\n${text}\n`,
    ),
  ),
  'text copied from Teams': named('dialogue', 'a.txt', (turns) =>
    each(
      turns,
      ({ speaker, start, text }) =>
        `${speaker}\n${spelt(start)}${short(start)}\n${speaker} ${spelt(start)}\n${text}\n`,
    ),
  ),
  Meet: named(
    'dialogue',
    'a.txt',
    (turns) =>
      `Weekly call - Transcript\nAttendees\n${turns[0].speaker}, ${turns[1].speaker}\nTranscript\n${each(turns, ({ speaker, start, text, at }) => `${at % 3 ? '' : `${clock(start).slice(0, 8)}\n \n`}${speaker}: ${text}\n`)}Meeting ended after 00:04:05\n\nA program wrote this.\n`,
  ),
  Word: named('docx', 'a.docx', (turns) =>
    docxOf(paragraph('Weekly call') + each(turns, (turn) => paragraph('', teamsHeading(turn), turn.text))),
  ),
  "Word's table": named('docx', 'a.docx', (turns) =>
    docxOf(
      `<w:tbl>${each([{ speaker: 'Speaker', text: 'Text' }, ...turns], ({ speaker, text }) => `<w:tr><w:tc>${paragraph(speaker)}</w:tc><w:tc>${paragraph(text)}</w:tc></w:tr>`)}</w:tbl>`,
    ),
  ),
  JSONL: named('jsonl', 'a.jsonl', (turns) =>
    each(turns, ({ speaker, text }) => `${JSON.stringify({ conversation: 'call', speaker, text })}\n`),
  ),
  JSON: named('json', 'a.json', (turns) =>
    json(turns.map(({ speaker, text }) => ({ meetingId: 'call', speakerName: speaker, content: text }))),
  ),
  'JSON around its rows': named('json', 'a.json', (turns) =>
    json({ version: 1, turns: turns.map(({ speaker, text }) => ({ speaker, text })) }),
  ),
  CSV: named(
    'csv',
    'a.csv',
    (turns) =>
      `conversation,speaker,text\n${each(turns, ({ speaker, text }) => `call,${speaker},${quoted(text)}\n`)}`,
  ),
  'a table in a text file': named(
    'csv',
    'a.txt',
    (turns) =>
      `Line\tSpkr\tStTime\tContent\n${each(turns, ({ at, speaker, start, text }) => `${at + 1}\t${speaker}\t${start}\t${text}\n`)}`,
  ),
  ConvoKit: named('convokit', 'utterances.jsonl', (turns) =>
    each(
      turns,
      ({ at, speaker, text }) => `${JSON.stringify({ id: at, user: speaker, root: 'call', text })}\n`,
    ),
  ),
  CHAT: numbered(
    'chat',
    'a.cha',
    (turns) =>
      `@UTF8\n@Begin\n${each(turns, ({ voice, text, start }) => `*SP${voice}:\t${text.replace(' ', ' (.) [= a note]\n\t')} \x15${start}_${start + 1}\x15\n%com:\tnot said\n`)}@End\n`,
  ),
  TextGrid: named('textgrid', 'a.TextGrid', (turns) => textGrid(turns, true)),
  'a short TextGrid': named('textgrid', 'a.TextGrid', (turns) => textGrid(turns, false)),
  ELAN: named('elan', 'a.eaf', elan),
  STM: numbered(
    'stm',
    'a.stm',
    (turns) =>
      `;; made up\n${each(turns, ({ voice, start, end, text }) => `call 1 call_${voice} ${start} ${end} <o,f0,male> ${text}\n`)}`,
  ),
  CTM: numbered('ctm', 'a.ctm', (turns) =>
    each(wordsOf(turns), ({ voice, start, word }) => `call ${voice} ${start} ${WORD_SECONDS} ${word} 0.9\n`),
  ),
  Kaldi: {
    format: 'kaldi',
    isNumbered: true,
    write(turns) {
      const reversed = timed(turns).reverse();
      return {
        text: each(reversed, ({ at, text }) => `u${at} ${text}\n`),
        utt2spk: each(reversed, ({ at, voice }) => `u${at} person${voice}\n`),
        segments: each(reversed, ({ at, start, end }) => `u${at} call ${start} ${end}\n`),
      };
    },
  },
  Lhotse: named('lhotse', 'a.jsonl', (turns) =>
    each(
      turns,
      ({ at, start, text, speaker }) =>
        `${JSON.stringify({ id: `u${at}`, recording_id: 'call', start, duration: 1, channel: 0, text, speaker })}\n`,
    ),
  ),
  "Lhotse's cuts": named('lhotse', 'a.jsonl', (turns) =>
    each(
      turns,
      ({ at, start, text, speaker }) =>
        `${JSON.stringify({ id: `c${at}`, start, duration: 1, supervisions: [{ id: `u${at}`, recording_id: 'call', start: 0, duration: 1, text, speaker }], type: 'MonoCut' })}\n`,
    ),
  ),
  SegLST: named('seglst', 'a.seglst.json', (turns) =>
    json(
      turns.toReversed().map(({ speaker, start, end, text }) => ({
        session_id: 'call',
        speaker,
        start_time: `${start}`,
        end_time: `${end}`,
        words: text,
      })),
    ),
  ),
  WhisperX: named('whisperx', 'a.json', (turns) =>
    json({ segments: turns.map(({ speaker, text }) => ({ speaker, text: ` ${text}` })) }),
  ),
  'whisper.cpp': numbered('whisper-cpp', 'a.json', (turns) =>
    json({
      transcription: turns.map(({ voice, start, text }) => ({
        offsets: { from: start },
        text: ` ${text}`,
        speaker: `${voice}`,
      })),
    }),
  ),
  "whisper.cpp's screen": numbered('dialogue', 'a.txt', (turns) =>
    each(turns, (turn) => `[${timing(turn)}]  (speaker ${turn.voice}) ${turn.text}\n`),
  ),
  'Amazon Transcribe': numbered('aws-transcribe', 'a.json', (turns) =>
    json({
      results: {
        items: wordsOf(turns).map(({ word, voice, start, end }) => ({
          type: 'pronunciation',
          start_time: `${start}`,
          end_time: `${end}`,
          speaker_label: `spk_${voice}`,
          alternatives: [{ content: word }],
        })),
      },
    }),
  ),
  Deepgram: numbered('deepgram', 'a.json', (turns) =>
    json({
      results: {
        channels: [
          {
            alternatives: [
              {
                transcript: wholeText(turns),
                words: wordsOf(turns).map(({ voice, ...word }) => ({ ...word, speaker: voice })),
              },
            ],
          },
        ],
      },
    }),
  ),
  "Deepgram's channels": numbered('deepgram', 'a.json', (turns) =>
    json({
      results: {
        channels: [],
        utterances: turns.map(({ voice, text }) => ({ channel: voice, speaker: 0, transcript: text })),
      },
    }),
  ),
  AssemblyAI: numbered('assemblyai', 'a.json', (turns) =>
    json({
      status: 'completed',
      text: wholeText(turns),
      utterances: turns.map(({ voice, text }) => ({ speaker: 'ABCD'[voice], text })),
    }),
  ),
  'Google, v1': numbered('google', 'a.json', (turns) =>
    json({
      response: {
        results: [
          ...turns.map(({ text }) => ({ alternatives: [{ transcript: text }] })),
          {
            alternatives: [
              {
                words: wordsOf(turns).map(({ word, voice, start, end }) => ({
                  word,
                  speaker_tag: voice + 1,
                  start_time: `${start}s`,
                  end_time: `${end}s`,
                })),
              },
            ],
          },
        ],
      },
    }),
  ),
  'Google, v2': numbered('google', 'a.json', (turns) =>
    json({
      results: turns.map(({ text, words }) => ({
        alternatives: [
          {
            transcript: text,
            words: words.map(({ word, voice, start }) => ({
              word,
              speakerLabel: `${voice}`,
              startOffset: start ? `${start}s` : undefined,
            })),
          },
        ],
      })),
    }),
  ),
  Azure: numbered('azure', 'a.json', (turns) =>
    json({
      combinedRecognizedPhrases: [{ display: wholeText(turns) }],
      recognizedPhrases: turns.map(({ voice, text }) => ({
        channel: 0,
        speaker: voice + 1,
        nBest: [{ display: text }, { display: 'misheard' }],
      })),
    }),
  ),
  "Azure's fast channels": numbered('azure', 'a.json', (turns) =>
    json({ combinedPhrases: [], phrases: turns.map(({ voice, text }) => ({ channel: voice, text })) }),
  ),
  Rev: numbered('rev', 'a.json', (turns) =>
    json({
      monologues: turns.map(({ voice, words }) => ({
        speaker: voice,
        elements: words.flatMap(({ word }) => [
          { type: 'text', value: word },
          { type: 'punct', value: ' ' },
        ]),
      })),
    }),
  ),
  "Rev's text": numbered('dialogue', 'a.txt', (turns) =>
    each(turns, ({ voice, start, text }) => `Speaker ${voice}    ${clock(start).slice(0, 8)}    ${text}\n`),
  ),
};
