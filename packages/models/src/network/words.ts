// What counts as a word in the neural encoders, as pieces of Unicode regular expressions.

/** A character of a script that is written without spaces. Each is a word by itself. */
export const UNSPACED_CHARACTER = String.raw`[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]`;

/** A run of letters, digits and marks of any other script. */
export const WORD = String.raw`(?:(?!${UNSPACED_CHARACTER})[\p{L}\p{N}\p{M}])+`;
