// What a calibration needs to know of a text besides its score.

export interface TextCondition {
  words: number;
  /** The distance from the texts that the model was calibrated for. Their own lie near 0, and mostly below 2. */
  novelty: number;
}

export type PairCondition = readonly [left: TextCondition, right: TextCondition];
