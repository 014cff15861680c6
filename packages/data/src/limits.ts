// Limits on input, each far above anything real. Past one, a reader stops at once.

const MEGABYTE = 1 << 20;

export const LIMITS = {
  /** Characters in one line, or in one CSV row. */
  line: 32 * MEGABYTE,
  /** Characters in one document. */
  document: 16 * MEGABYTE,
  /** Characters in a transcript that is read whole: subtitles, JSON, plain text. */
  wholeFile: 128 * MEGABYTE,
  /** Characters in an id or a label. */
  label: 4096,
  /** Levels of nesting in JSON, and in folders. */
  depth: 64,
} as const;

export function describeLimit(characters: number): string {
  return `${characters.toLocaleString('en')} characters`;
}
