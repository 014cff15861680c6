// Writes documents out as the published corpora lay them out, for tests that cannot have the real ones.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy, range } from '@parlance/core';
import type { Document, Trial } from '@parlance/data';
import { inventedCorpus } from './invented-corpus.js';

function writeLines(path: string, lines: string[]): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${lines.join('\n')}\n`);
  return path;
}

function callsOf(documents: readonly Document[]): Document[][] {
  return [...groupBy(documents, ({ conversation }) => conversation).values()];
}

/** The two sides' utterances in turn. */
function turnsOf(sides: Document[]): { side: number; text: string }[] {
  return range(Math.max(...sides.map(({ utterances }) => utterances.length))).flatMap((turn) =>
    sides.flatMap(({ utterances }, side) =>
      turn < utterances.length ? [{ side, text: utterances[turn] }] : [],
    ),
  );
}

function asSentence(text: string): string {
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}

/** Returns the folders of the two parts. Every eighth call has no BBN transcript, as in the real corpus. */
export function writeInventedFisher(
  folder: string,
  documents: readonly Document[] = inventedCorpus(),
): string[] {
  const parts = ['fe_03_p1_tran', 'fe_03_p2_tran'].map((name) => join(folder, name));
  const topics = [...new Set(documents.map(({ topic }) => topic))];
  const callRows = parts.map(() => ['CALL_ID,DATE_TIME,TOPICID']);
  const sidesOf = new Map<string | undefined, { sex: string; sides: string[] }>();
  callsOf(documents).forEach((sides, index) => {
    const part = index % 2;
    const call = String((part ? 5851 : 1) + (index >> 1)).padStart(5, '0');
    const topic = `ENG${String(topics.indexOf(sides[0].topic) + 1).padStart(2, '0')}`;
    callRows[part].push(`${call},20030101_120000,${topic}`);
    sides.forEach(({ speaker, gender = 'female' }, side) => {
      const own = sidesOf.get(speaker) ?? { sex: gender[0], sides: [] };
      own.sides.push(`${call}_${'AB'[side]}/${own.sex}.a`);
      sidesOf.set(speaker, own);
    });
    const turns = turnsOf(sides);
    writeLines(join(parts[part], 'data/trans', call.slice(0, 3), `fe_03_${call}.txt`), [
      `# fe_03_${call}.sph`,
      '# Invented',
      ...turns.flatMap(({ side, text }, turn) => [
        '',
        `${turn}.20 ${turn}.90 ${'AB'[side]}: ${turn % 7 === 3 ? `[laughter] (( ${text} ))` : text}`,
      ]),
    ]);
    if (index % 8 === 7) return;
    writeLines(
      join(parts[part], 'data/bbn_orig', call.slice(0, 3), 'originals', `fe_03_${call}.txo`),
      turns.map(({ side, text }) => `${'LR'[side]}:  ${asSentence(text)}`),
    );
  });
  const pins = [...sidesOf.values()].map(
    ({ sex, sides }, index) =>
      `${String(index + 1001).padStart(5, '0')},${sex.toUpperCase()},NA,${sides.join(';')}`,
  );
  parts.forEach((part, index) => {
    writeLines(join(part, `doc/fe_03_p${index + 1}_calldata.tbl`), callRows[index]);
    writeLines(join(part, 'doc/fe_03_pindata.tbl'), ['PIN,S_SEX,S_AGE,SIDE_DATA', ...pins]);
    writeLines(join(part, 'doc/fe_03_readme.txt'), ['An invented corpus.']);
  });
  return parts;
}

export function writeInventedSwda(folder: string, documents: readonly Document[] = inventedCorpus()): string {
  const calls = callsOf(documents).map((sides, index) => {
    const call = 2001 + index;
    writeLines(join(folder, 'sw00utt', `sw_${String(index + 1).padStart(4, '0')}_${call}.utt.csv`), [
      'conversation_no,caller,utterance_index,text',
      ...turnsOf(sides).map(
        ({ side, text }, turn) =>
          `${call},${'AB'[side]},${turn + 1},"${asSentence(text).replaceAll('"', '""')} <noise> /"`,
      ),
    ]);
    return [
      call,
      sides[0].topic,
      ...sides.flatMap(({ speaker, gender }) => [speaker, gender?.toUpperCase()]),
    ].join();
  });
  const header = 'conversation_no,topic_description,from_caller,from_caller_sex,to_caller,to_caller_sex';
  writeLines(join(folder, 'swda-metadata.csv'), [header, ...calls]);
  return folder;
}

/** A pair for each trial, so that texts recur. */
export function writeInventedPan(
  folder: string,
  documents: readonly Document[],
  trials: readonly Trial[],
): { pairs: string; truth: string } {
  const byId = new Map(documents.map((document) => [document.id, document]));
  const write = (name: string, fields: (sides: Document[]) => object): string =>
    writeLines(
      join(folder, name),
      trials.map(({ left, right }, index) =>
        JSON.stringify({ id: `pair-${index}`, ...fields([byId.get(left)!, byId.get(right)!]) }),
      ),
    );
  return {
    pairs: write('pairs.jsonl', (sides) => ({
      fandoms: sides.map(({ topic }) => topic),
      pair: sides.map(({ utterances }) => utterances.join(' ')),
    })),
    truth: write('truth.jsonl', (sides) => ({
      same: sides[0].speaker === sides[1].speaker,
      authors: sides.map(({ speaker }) => speaker),
    })),
  };
}
