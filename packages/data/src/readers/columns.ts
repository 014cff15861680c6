// Which of a table's columns holds what, by the names that corpora and tools give them.
import { columnName } from '../files/csv.js';
import type { JsonObject } from '../files/json.js';
import { COLUMN_ROLES, type ColumnRole, type ReadOptions } from './reader.js';

const list = (names: string): string[] => names.split(/\s+/);

/** Best first. Underscores do not count, so `speakerId` is `speaker_id`. */
const COLUMN_NAMES: Record<ColumnRole, readonly string[]> = {
  id: list('id document_id doc_id'),
  speaker:
    list(`speaker speaker_id author author_id speaker_name speaker_label speaker_tag spkr spkr_id spk spk_id
    talker participant participant_id participant_role`),
  conversation:
    list(`conversation conversation_id call_id call recording_id recording reco_id rec_id session_id session
    meeting_id meeting conv_id dialogue_id dialog_id interview_id episode_id episode`),
  topic: list('topic topic_id fandom'),
  domain: ['domain'],
  gender: list('gender sex'),
  role: ['role'],
  split: ['split'],
  text: list('text utterance transcript transcription content sentence speech words body'),
  utterances: ['utterances'],
};
/** A table of documents may name each one's own file, so these are the conversation only where rows share them. */
const FILE_NAMES = list(
  'file file_id file_name audio_id audio_file audio_path audio_filepath audio video_id',
);
const START_NAMES = list(
  'start start_time st_time begin begin_time onset tmin start_ms start_s start_sec start_seconds',
);
/** These may as well say when a document was written. */
const CLOCK_NAMES = list('time timestamp timecode');
const DERIVED = list('utterance_count word_count text_hash __index_level_0__');
/** Nobody would expect these to be labels. */
const PLAIN =
  /^(?:meta|line|index|idx|turn|duration|confidence|words|unnamed:0|(?:end|en|stop)(?:time|ms|s|sec|seconds)?|tmax|offset)$/;

export interface Layout {
  keys: string[];
  keyOf: Partial<Record<ColumnRole, string>>;
  /** Keys that go to `meta`, with their names there. */
  extras: [key: string, name: string][];
  isTimed: boolean;
}

const bare = (name: string): string => name.replaceAll('_', '');

/** The first of `wanted` that is among `names`, as `names` spells it. */
function firstOf(wanted: readonly string[], names: readonly string[]): string | undefined {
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
  return columnFor('text', names, options) ?? columnFor('utterances', names, options);
}

export function isStartColumn(name: string): boolean {
  return firstOf([...START_NAMES, ...CLOCK_NAMES], [name]) !== undefined;
}

/** `sample` is the table's first rows. */
export function layoutOf(row: JsonObject, sample: readonly JsonObject[], options: ReadOptions): Layout {
  const keys = Object.keys(row);
  const names = keys.map(columnName);
  const keyNamed = (name: string | undefined): string | undefined =>
    name === undefined ? name : keys[names.indexOf(name)];
  const keyOf: Layout['keyOf'] = {};
  for (const role of COLUMN_ROLES) keyOf[role] = keyNamed(columnFor(role, names, options));
  if (options.columns?.text !== undefined) keyOf.utterances = undefined;

  const firstTime = sample[0][keyNamed(firstOf(CLOCK_NAMES, names)) ?? ''];
  const startsAtZero = typeof firstTime === 'string' && /^\[?00?:\d\d/.test(firstTime);
  const isTimed = startsAtZero || firstOf(START_NAMES, names) !== undefined;
  const file = keyNamed(firstOf(FILE_NAMES, names));
  if (file !== undefined && keyOf.conversation === undefined && !Object.values(keyOf).includes(file)) {
    const files = new Set(sample.map((own) => own[file]));
    const areNames = [...files].every((value) => typeof value !== 'object' || value === null);
    if (areNames && (isTimed || files.size < sample.length)) keyOf.conversation = file;
  }
  const used = Object.values(keyOf);
  const extras = keys
    .map((key, index): [string, string] => [key, names[index]])
    .filter(([key, name]) => name && !used.includes(key) && !DERIVED.includes(name));
  return { keys, keyOf, extras, isTimed };
}

/** The columns whose being ignored may surprise. */
export function unusedIn({ extras, keyOf }: Layout): string[] {
  const isPlain = (name: string): boolean =>
    PLAIN.test(bare(name)) || isStartColumn(name) || (name === 'channel' && keyOf.speaker !== undefined);
  return extras.filter(([, name]) => !isPlain(name)).map(([key]) => key);
}
