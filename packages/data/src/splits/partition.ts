// Deals groups of speakers into parts of given sizes while cutting few conversations, by simulated annealing.
import { type Random, range, sum } from '@parlance/core';

/** Speakers who must stay together. */
export interface Unit {
  speakers: number;
  documents: number;
  words: number;
  /** Numbered from 0; each is shared with another unit. */
  conversations: number[];
  /** It stays in the part that it is dealt to, so the largest is always in the first. */
  isFixed?: boolean;
}

/** How far a part may stray from its share for free. */
const TOLERANCE = 0.02;
const FIRST_TEMPERATURE = 0.7;
const LAST_TEMPERATURE = 0.08;
const MAX_SWEEPS = 3000;
const MIN_SWEEPS = 60;
/** Small corpora get more sweeps, up to about this many moves in all. */
const MOVE_BUDGET = 2_000_000;

/** The part of each unit. Every share is above 0, and they sum to 1. */
export function partition(units: readonly Unit[], shares: readonly number[], random: Random): number[] {
  const parts = dealBySize(units, shares, random);
  if (shares.length > 1 && units.some(({ conversations }) => conversations.length > 0)) {
    anneal(units, shares, parts, random);
  }
  return parts;
}

/** Largest first, each to the part that is furthest behind, so that every part gets large and small speakers. */
function dealBySize(units: readonly Unit[], shares: readonly number[], random: Random): number[] {
  const order = random
    .shuffled(units.keys())
    .sort((one, other) => units[other].documents - units[one].documents);
  const parts = units.map(() => 0);
  const filled = shares.map(() => 0);
  order.forEach((unit, turn) => {
    const { documents } = units[unit];
    const fill = filled.map((size, part) => (size + documents / 2) / shares[part]);
    // Two turns each come first: a part needs two speakers to give a negative trial.
    const isOpening = turn < 2 * shares.length;
    parts[unit] = isOpening ? turn % shares.length : fill.indexOf(Math.min(...fill));
    filled[parts[unit]] += documents;
  });
  return parts;
}

function anneal(units: readonly Unit[], shares: readonly number[], parts: number[], random: Random): void {
  const width = shares.length;
  const totalSpeakers = sum(units.map((unit) => unit.speakers));
  const totalDocuments = sum(units.map((unit) => unit.documents));
  const totalWords = sum(units.map((unit) => unit.words)) || 1;
  const links = sum(units.map((unit) => unit.conversations.length));
  const speakers = shares.map(() => 0);
  const documents = shares.map(() => 0);
  const words = shares.map(() => 0);
  // Speakers with several documents, who alone give positive trials.
  const recurring = shares.map(() => 0);
  const members = new Int32Array(links * width); // [conversation, part]

  const place = (index: number, part: number, sign: 1 | -1): void => {
    const unit = units[index];
    speakers[part] += sign * unit.speakers;
    documents[part] += sign * unit.documents;
    words[part] += sign * unit.words;
    if (unit.documents > unit.speakers) recurring[part] += sign;
    for (const conversation of unit.conversations) members[conversation * width + part] += sign;
  };
  const move = (index: number, to: number): void => {
    place(index, parts[index], -1);
    place(index, (parts[index] = to), 1);
  };
  parts.forEach((part, index) => place(index, part, 1));
  const leastSpeakers = speakers.map((count) => Math.max(Math.min(count, 2), Math.floor(0.8 * count)));
  const leastRecurring = recurring.map((count) => Math.max(Math.min(count, 2), Math.floor(0.8 * count)));

  // Sizes are held in documents, speakers and words, or one part would get all the rare speakers or short calls.
  const stiffness = Math.max(links / units.length, 1) / 16;
  const strain = (size: number, total: number, share: number): number =>
    (Math.max(Math.abs(size / total - share) - TOLERANCE * share, 0) * units.length) ** 2;
  const energy = (index: number): number => {
    let total = 0;
    for (let part = 0; part < width; part++) {
      total += stiffness * strain(speakers[part], totalSpeakers, shares[part]);
      total += stiffness * strain(words[part], totalWords, shares[part]);
      total += stiffness * strain(documents[part], totalDocuments, shares[part]);
    }
    for (const conversation of units[index].conversations) {
      let together = 0;
      for (let part = 0; part < width; part++)
        together = Math.max(together, members[conversation * width + part]);
      total -= together;
    }
    return total;
  };

  const sweeps = Math.min(MAX_SWEEPS, Math.max(MIN_SWEEPS, Math.ceil(MOVE_BUDGET / units.length)));
  const order = random.shuffled(units.keys()).filter((index) => !units[index].isFixed);
  for (const sweep of range(sweeps + 2)) {
    // The last two sweeps take improvements only.
    const temperature =
      sweep < sweeps ? FIRST_TEMPERATURE * (LAST_TEMPERATURE / FIRST_TEMPERATURE) ** (sweep / sweeps) : 0;
    for (const index of order) {
      const from = parts[index];
      const before = energy(index);
      move(index, (from + 1 + (sweep % (width - 1))) % width);
      const rise = energy(index) - before;
      const isAllowed = speakers[from] >= leastSpeakers[from] && recurring[from] >= leastRecurring[from];
      if (!isAllowed || (rise >= 0 && !random.chance(Math.exp(-rise / temperature)))) move(index, from);
    }
  }
}
