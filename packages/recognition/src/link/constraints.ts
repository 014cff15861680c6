// What is known before any text is read: who has a name, and who cannot be whom.
import { groupBy, range } from '@parlance/core';

export interface Constraints {
  /** Voices with the same number are never joined, unless they have one name. */
  recordings: readonly number[];
  /** For each voice, one voice of every group that it may not join. It may list the voice itself. */
  apart: readonly (readonly number[])[];
  /** Named voices stay with their name, and two names are never joined. */
  names: readonly (string | undefined)[];
}

/** The constraints on the `usable` voices, which are numbered afresh. A voice with no recording has one of its own. */
export function constraintsOf(
  conversations: readonly (string | undefined)[],
  names: readonly (string | undefined)[],
  usable: readonly number[],
): Constraints {
  const together = groupBy(range(names.length), (index) => conversations[index] ?? index);
  const companyOf = (index: number): number[] => together.get(conversations[index] ?? index)!;
  const voiceOf = new Map(usable.map((index, voice) => [index, voice]));
  const voiceNamed = new Map(usable.map((index, voice) => [names[index], voice]));
  voiceNamed.delete(undefined);
  // A named person who said too little to be matched was in that recording all the same.
  const apartIn = new Map(
    [...together.values()].map((company) => [
      company,
      company.flatMap((index) => voiceOf.get(index) ?? voiceNamed.get(names[index]) ?? []),
    ]),
  );
  return {
    recordings: usable.map((index) => companyOf(index)[0]),
    apart: usable.map((index) => apartIn.get(companyOf(index))!),
    names: usable.map((index) => names[index]),
  };
}
