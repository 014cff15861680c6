// Scripts often print a turn as several fields: "Speaker: Ana", "Time: 0:42", "Text: Ready?".

const FIELD =
  /^\s{0,8}(?:(speaker(?: (?:id|name|label|tag))?)|(text|transcript|utterance|content)|(?:start|end)(?: time)?|time(?:stamp)?|duration|confidence) ?: {0,8}(.*)$/i;

/** The lines with each such record as "Ana: Ready?", if most of the file is records. */
export function withRecordsJoined(lines: readonly string[]): readonly string[] {
  const fields = lines.map((line) => FIELD.exec(line));
  const named = fields.filter((field) => field?.[1] ?? field?.[2]);
  const alternate = named.every((field, place) => field![1 + (place % 2)] !== undefined);
  if (named.length < 4 || !alternate) return lines;
  let speaker = '';
  return fields.map((field, index) => {
    if (!field) return lines[index];
    const [, isSpeaker, isText, value] = field;
    if (isSpeaker) speaker = /^\w{1,2}$/.test(value.trim()) ? `Speaker ${value}` : value;
    return isText ? `${speaker.trim()}: ${value}` : '';
  });
}
