// Looks into a file to tell its format.
import { type JsonObject, hasKey, isObject, parseJson } from '../files/json.js';
import { type Source, readHead, readWhole } from '../files/source.js';
import type { Peek, ReadOptions } from './reader.js';

const SPEECH_KEYS = [
  'segments',
  'transcript',
  'transcription',
  'monologues',
  'words',
  'combinedRecognizedPhrases',
];

export function peekAt(source: Source, options: ReadOptions): Peek {
  let head: Promise<string> | undefined;
  let json: Promise<JsonObject | undefined> | undefined;
  const peek: Peek = {
    options,
    head: () => (head ??= readHead(source)),
    json: () => (json ??= peek.head().then((start) => objectIn(source, start))),
  };
  return peek;
}

/** The whole file is parsed, because the keys that tell one service from another may come after hours of text. */
async function objectIn(source: Source, head: string): Promise<JsonObject | undefined> {
  const isJsonLines = (text: string): boolean => /^\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{/.test(text);
  if (!/^\s*\{\s*"/.test(head) || isJsonLines(head)) return undefined;
  const text = await readWhole(source).catch(() => undefined);
  if (text === undefined || isJsonLines(text)) return undefined;
  try {
    const content = parseJson(text, source.path);
    return isObject(content) ? content : undefined;
  } catch (error) {
    // A transcript that was cut short must not be passed over as some other file.
    if (SPEECH_KEYS.some((key) => hasKey(head, key))) throw error;
    return undefined;
  }
}
