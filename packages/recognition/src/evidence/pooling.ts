// The evidence that several voices are all one person, from the ratios of their pairs.
// Adding those ratios would count each voice many times. Let a person's style be N(0, b) and a voice add N(0, 1), on
// each of D axes. Then the log ratio of "one person" against "n people" follows exactly from the pairs' log ratios ℓ:
//
//   (1 + 2b) / (1 + nb) · Σ (ℓ − c₂) + cₙ,   where cₙ = D/2 · (n log(1 + b) − log(1 + nb)).
//
// This pools the evidence of any scorer. A voice must fit a group about as well as its members fit each other, and a
// group's tenth voice adds far less than its second. c₂ is the information in a pair, and is about what the ratio of
// two strangers falls short of 0. It is measured for each voice, so voices that tell nothing add up to nothing.

export interface Pooling {
  /** b. The larger it is, the more a voice's pairs repeat each other. */
  between: number;
  /** What a pair's log ratio is multiplied by, above and below zero, and what a voice's information is. */
  slopeFor: number;
  slopeAgainst: number;
  slopeOfInformation: number;
}

/** Chosen on the dev splits of six corpora. */
export const LINK_POOLING: Pooling = {
  between: 0.37,
  slopeFor: 1.6,
  slopeAgainst: 1,
  slopeOfInformation: 0.3,
};
export const GALLERY_POOLING: Pooling = {
  between: 0.5,
  slopeFor: 1,
  slopeAgainst: 1,
  slopeOfInformation: 0.3,
};

/** A group is judged by at most this many of its voices. More would add almost nothing. */
export const MAX_POOLED = 24;

/** Some voices of one person. */
export interface Pool {
  size: number;
  /** Summed over its pairs. */
  evidence: number;
  /** Summed over its voices. */
  information: number;
}

export interface Measures<Member> {
  /** From `pairEvidence`. */
  evidence: (left: Member, right: Member) => number;
  information: (member: Member) => number;
}

export function pairEvidence(llr: number, { slopeFor, slopeAgainst }: Pooling): number {
  return llr * (llr > 0 ? slopeFor : slopeAgainst);
}

export function poolOf<Member>(members: readonly Member[], measures: Measures<Member>): Pool {
  let evidence = 0;
  let information = 0;
  for (let one = 0; one < members.length; one++) {
    information += measures.information(members[one]);
    for (let other = 0; other < one; other++) evidence += measures.evidence(members[one], members[other]);
  }
  return { size: members.length, evidence, information };
}

/** `across` sums the evidence of the pairs with a voice from each. */
export function joinPools(left: Pool, right: Pool, across: number): Pool {
  return {
    size: left.size + right.size,
    evidence: left.evidence + right.evidence + across,
    information: left.information + right.information,
  };
}

/** The log ratio that a pool's voices are one person, and not as many people as voices. */
export function poolRatio(
  { size, evidence, information }: Pool,
  { between, slopeOfInformation }: Pooling,
): number {
  if (size < 2) return 0;
  const ofPair = (slopeOfInformation * information) / size;
  const shared = (count: number): number => count * Math.log1p(between) - Math.log1p(count * between);
  const weight = (1 + 2 * between) / (1 + size * between);
  return weight * (evidence - (ofPair * size * (size - 1)) / 2) + (ofPair * shared(size)) / shared(2);
}

/** The log ratio that two pools are one person and not two. */
export function joinRatio(left: Pool, right: Pool, across: number, pooling: Pooling): number {
  return (
    poolRatio(joinPools(left, right, across), pooling) - poolRatio(left, pooling) - poolRatio(right, pooling)
  );
}
