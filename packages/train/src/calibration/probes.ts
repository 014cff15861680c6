// More trials from the dev trials: the same texts cut short, joined into long ones, and laid out in other ways.
import { Random, groupBy } from '@parlance/core';
import {
  type Document,
  LAYOUTS,
  type Layout,
  type Trial,
  cropWords,
  relayout,
  spokenWords,
} from '@parlance/data';
import type { Transcript } from '@parlance/models';
import type { LayoutCue } from '@parlance/models/internal';
import { speakerKey } from '../data/vocabulary.js';

/** The lengths at which the ratio is fitted, in words. Texts are cut to each that they exceed. */
export const FITTED_LENGTHS = [40, 100, 250, 625, 1560, 3900, 9750];
const LENGTH_STEP = 2.5;
const SHORT_WORDS = 100;
const JOINED_SPEAKERS = 80;
const JOINED_DOCUMENTS = 4;
const STRANGERS_A_JOINED_TEXT = 5;
const RECUT_TRIALS = 10;
const RECUT_WORDS = 200;

const CUE_OF: Record<Layout, LayoutCue> = {
  joined: 'lines',
  cues: 'lines',
  flowed: 'lines',
  'one-line': 'lines',
  sentences: 'marks',
  bare: 'marks',
};

export interface Probe extends Trial {
  same: boolean;
  speakers: readonly [string, string];
  words: readonly [number, number];
  domain?: string;
  /** Of a re-cut trial: what was changed, and the probe that has the same words as they were. */
  recut?: { cue: LayoutCue; original: number };
}

export interface Probes {
  /** By id. A probe may also name a document of the corpus. */
  texts: Map<string, Transcript>;
  trials: Probe[];
}

interface Side {
  id: string;
  speaker: string;
  domain?: string;
  words: number;
  text: Transcript;
}

/** `documents` are trimmed, and hold all that `trials` name. */
export function makeProbes(documents: readonly Document[], trials: readonly Trial[]): Probes {
  const probes: Probes = { texts: new Map(), trials: [] };
  const sides = new Map(
    documents.map((document): [string, Side] => {
      const { id, domain, utterances, topic } = document;
      const words = spokenWords(utterances).length;
      return [id, { id, speaker: speakerKey(document), domain, words, text: { utterances, topic } }];
    }),
  );
  const made = new Map<string, Side>();
  const variant = (side: Side, how: string, rewrite: (utterances: readonly string[]) => string[]): Side => {
    // No document's id holds a NUL.
    const id = `${side.id}\0${how}`;
    if (!made.has(id)) {
      const text = { ...side.text, utterances: rewrite(side.text.utterances) };
      made.set(id, { ...side, id, text, words: spokenWords(text.utterances).length });
      probes.texts.set(id, text);
    }
    return made.get(id)!;
  };
  const cropped = (side: Side, words: number): Side =>
    side.words <= words
      ? side
      : variant(side, `${words} words`, (utterances) =>
          cropWords(utterances, words, new Random(0, 'crop', side.id, words).below(side.words - words + 1)),
        );
  // Scores move fastest among short texts. If all were cut to one length, the lengths between would go untested.
  const croppedNear = (side: Side, words: number): Side => {
    const step = words <= SHORT_WORDS ? new Random(0, 'length', side.id, words).uniform() - 0.5 : 0;
    return cropped(side, Math.round(words * LENGTH_STEP ** step));
  };
  const add = (left: Side, right: Side, same: boolean, recut?: Probe['recut']): number =>
    probes.trials.push({
      ...{ left: left.id, right: right.id, same, recut, domain: left.domain },
      speakers: [left.speaker, right.speaker],
      words: [left.words, right.words],
    }) - 1;

  trials.forEach((trial, index) => {
    const [left, right] = [sides.get(trial.left)!, sides.get(trial.right)!];
    const same = trial.same === true;
    for (const words of FITTED_LENGTHS.filter(
      (length) => 1.25 * length < Math.min(left.words, right.words),
    )) {
      // A third of the pairs keep one text whole, as when a short sample is checked against a long one.
      add(croppedNear(left, words), index % 3 === 0 ? right : croppedNear(right, words), same);
    }
    if (index >= RECUT_TRIALS) return;
    const short = [cropped(left, RECUT_WORDS), cropped(right, RECUT_WORDS)];
    const original = add(short[0], short[1], same);
    for (const layout of LAYOUTS) {
      const [one, other] = short.map((side) => variant(side, layout, (lines) => relayout(lines, layout)));
      add(one, other, same, { cue: CUE_OF[layout], original });
    }
  });

  const random = new Random(0, 'joined texts');
  const joined = random
    .shuffled(groupBy(sides.values(), ({ speaker }) => speaker).values())
    .filter(({ length }) => length >= 4)
    .slice(0, JOINED_SPEAKERS)
    .map((own) => {
      const size = Math.min(own.length >> 1, JOINED_DOCUMENTS);
      const halves = [own.slice(0, size), own.slice(size, 2 * size)];
      const texts = halves.map((half) =>
        variant(half[0], 'and others', () => half.flatMap(({ text }) => text.utterances)),
      );
      return { halves, texts };
    });
  for (const person of joined) {
    const others = joined.filter(
      (other) => other !== person && other.texts[0].domain === person.texts[0].domain,
    );
    if (others.length === 0) continue;
    add(person.texts[0], person.texts[1], true);
    person.texts.forEach((text, half) => {
      add(text, person.halves[1 - half][0], true);
      for (const other of random.shuffled(others).slice(0, STRANGERS_A_JOINED_TEXT)) {
        add(text, random.chance(1 / 3) ? other.texts[1 - half] : other.halves[1 - half][0], false);
      }
    });
  }
  return probes;
}
