// The layout of a corpus file: an uncompressed Arrow IPC file with these columns, in this order.
import { Field, Int32, List, Schema, Utf8 } from 'apache-arrow';
import { LABEL_NAMES, type LabelName } from '../document.js';
import type { Trimming } from '../text/trim.js';

export const FORMAT_VERSION = 2;

/** Format 1 had no `domain`. */
export function labelColumns(formatVersion: number): readonly LabelName[] {
  return formatVersion === 1 ? LABEL_NAMES.filter((name) => name !== 'domain') : LABEL_NAMES;
}

/** The key in the schema's metadata whose value is JSON: `kind`, `formatVersion` and `trimming`. */
export const METADATA_KEY = 'parlance';

export const UTTERANCES_TYPE = new List(new Field('item', new Utf8(), true));

export function corpusSchema(trimming: Trimming, formatVersion = FORMAT_VERSION): Schema {
  return new Schema(
    [
      new Field('id', new Utf8(), false),
      ...[...labelColumns(formatVersion), 'split'].map((name) => new Field(name, new Utf8(), true)),
      new Field('utterances', UTTERANCES_TYPE, false),
      new Field('meta', new Utf8(), true),
      new Field('utterance_count', new Int32(), false),
      new Field('word_count', new Int32(), false),
      new Field('text_hash', new Utf8(), false),
    ],
    new Map([[METADATA_KEY, JSON.stringify({ kind: 'corpus', formatVersion, trimming })]]),
  );
}
