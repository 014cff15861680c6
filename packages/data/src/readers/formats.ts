// The built-in formats. A new one is a file and a line here.
import { chatReader } from './annotation/chat.js';
import { elanReader } from './annotation/elan.js';
import { textGridReader } from './annotation/textgrid.js';
import { arrowReader, parquetReader } from './columnar.js';
import { convoKitReader } from './convokit.js';
import { srtReader, webVttReader } from './cues/subtitles.js';
import { docxReader } from './docx.js';
import { fisherBbnReader, fisherLdcReader } from './fisher.js';
import { panReader } from './pan.js';
import type { Reader } from './reader.js';
import { kaldiReader } from './research/kaldi.js';
import { lhotseReader, segLstReader } from './research/manifests.js';
import { ctmReader, stmReader } from './research/nist.js';
import { assemblyAiReader } from './services/assemblyai.js';
import { awsTranscribeReader } from './services/aws-transcribe.js';
import { azureReader } from './services/azure.js';
import { deepgramReader } from './services/deepgram.js';
import { googleReader } from './services/google.js';
import { revReader } from './services/rev.js';
import { whisperCppReader, whisperReader } from './services/whisper.js';
import { swdaReader } from './swda.js';
import { csvReader, jsonLinesReader, jsonReader } from './tables.js';
import { dialogueReader, otterReader, plainTextReader } from './text.js';

/** In the order in which they are tried: the particular before the general. */
export const READERS = {
  swda: swdaReader,
  'fisher-ldc': fisherLdcReader,
  'fisher-bbn': fisherBbnReader,
  pan: panReader,
  convokit: convoKitReader,
  kaldi: kaldiReader,
  lhotse: lhotseReader,
  seglst: segLstReader,
  stm: stmReader,
  ctm: ctmReader,
  chat: chatReader,
  textgrid: textGridReader,
  elan: elanReader,
  docx: docxReader,
  'aws-transcribe': awsTranscribeReader,
  deepgram: deepgramReader,
  assemblyai: assemblyAiReader,
  google: googleReader,
  azure: azureReader,
  rev: revReader,
  'whisper-cpp': whisperCppReader,
  whisperx: whisperReader,
  parquet: parquetReader,
  arrow: arrowReader,
  vtt: webVttReader,
  json: jsonReader,
  jsonl: jsonLinesReader,
  csv: csvReader,
  srt: srtReader,
  otter: otterReader,
  dialogue: dialogueReader,
  text: plainTextReader,
} satisfies Record<string, Reader>;

/** The name of a built-in format. */
export type Format = keyof typeof READERS;
/** The names that `format` takes, in the order in which they are tried. */
export const FORMATS = Object.keys(READERS) as Format[];
