// The names that corpora and tools give a table's columns.
import { columnName } from '../files/csv.js';
import type { JsonObject } from '../files/json.js';
import type { ColumnRole, ReadOptions } from './reader.js';

const list = (names: string): string[] => names.split(/\s+/);

/** Best first. Underscores do not count, so `speakerId` is `speaker_id`. */
const COLUMN_NAMES: Record<ColumnRole, readonly string[]> = {
  id: list('id document_id doc_id'),
  speaker:
    list(`speaker speaker_id author author_id speaker_name speaker_label speaker_tag spkr spkr_id spk spk_id
    speaker_display_name speaker_code talker participant participant_id participant_role`),
  conversation:
    list(`conversation conversation_id call_id call recording_id recording reco_id rec_id session_id session
    meeting_id meeting conv_id dialogue_id dialog_id interview_id transcript_id chat_id episode_id episode`),
  topic: list('topic topic_id fandom'),
  domain: ['domain'],
  gender: list('gender sex'),
  role: ['role'],
  split: ['split'],
  text: list(`text utterance transcript transcription content sentence speech words body utterance_text
    display_text`),
  utterances: ['utterances'],
};

/** These have other meanings too, so the rest of the table decides whether they count. */
export const VAGUE_NAMES = {
  /** Beside one of these, a table is surely of what people said. */
  person: list('character sender actor tier'),
  voice: list('name who from person voice sprecher locuteur hablante role channel'),
  text: list('dialogue dialog message caption gloss annotation word value line'),
  file: list('file file_id file_name audio_id audio_file audio_path audio_filepath audio video_id'),
  clock: list('time timestamp timecode'),
};

/** A time's name may go on with its unit, as in "Start (s)" and ELAN's "Begin Time - ss.msec". */
const UNIT = String.raw`(?:time|offset|timestamp|timecode)?(?:m?s|sec|seconds|millis|msec|\(.*\)|\[.*\]|(?:hh:mm:)?ss[.:]\w+)?`;
const START = new RegExp(`^(?:(?:start|beginn?)${UNIT}|sttime|onset|tmin)$`);
const END = new RegExp(`^(?:(?:end|stop)${UNIT}|entime|tmax)$`);
const PLAIN = /^(?:meta|line|index|idx|turn|duration|confidence|words|unnamed:0|offset)$/;

const bare = (name: string): string => name.replaceAll('_', '');

export const isStart = (name: string): boolean => START.test(bare(name));
export const isEnd = (name: string): boolean => END.test(bare(name));
export const isTime = (name: string): boolean =>
  isStart(name) || isEnd(name) || VAGUE_NAMES.clock.includes(bare(name));
/** Nobody would expect such a column to be a label. */
export const isPlain = (name: string): boolean => isTime(name) || PLAIN.test(bare(name));

export function namesIn(row: JsonObject): string[] {
  return Object.keys(row).map(columnName);
}

/** The first of `wanted` that is among `names`, as `names` spells it. */
export function firstOf(wanted: readonly string[], names: readonly string[]): string | undefined {
  for (const known of wanted) {
    const name = names.includes(known) ? known : names.find((own) => bare(own) === bare(known));
    if (name !== undefined) return name;
  }
  return undefined;
}

/** Which of `names`, as `columnName` spells them, holds a field. */
export function columnFor(
  role: ColumnRole,
  names: readonly string[],
  { columns = {} }: ReadOptions = {},
): string | undefined {
  const chosen = columns[role];
  if (chosen !== undefined) return names.find((name) => name === columnName(chosen));
  const taken = Object.values(columns).map(columnName);
  return firstOf(
    COLUMN_NAMES[role],
    taken.length > 0 ? names.filter((name) => !taken.includes(name)) : names,
  );
}

export function textColumn(names: readonly string[], options: ReadOptions): string | undefined {
  const usual = columnFor('text', names, options) ?? columnFor('utterances', names, options);
  if (usual ?? options.columns?.text ?? options.columns?.utterances) return usual;
  const speaker = columnFor('speaker', names, options) ?? firstOf(VAGUE_NAMES.person, names);
  return speaker && firstOf(VAGUE_NAMES.text, names);
}
