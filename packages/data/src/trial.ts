/** How far topic is turned against the model, from not at all to two sides of one conversation. */
export const LEVELS = ['base', 'hard', 'harder'] as const;
/** How hard a trial is: one of `LEVELS`. */
export type Level = (typeof LEVELS)[number];

/** Two document ids and, if known, whether they share a speaker. */
export interface Trial {
  /** The pair's own id, as in PAN's files. */
  id?: string;
  level?: Level;
  left: string;
  right: string;
  same?: boolean;
}

/** A row of a scores file. */
export interface ScoredTrial extends Trial {
  /** Higher means same speaker. */
  score: number;
  /** The natural logarithm of the likelihood ratio, from a calibrated model. */
  llr?: number;
  probability?: number;
  leftSpeaker?: string;
  rightSpeaker?: string;
  /** The domain of both documents, if they share one. */
  domain?: string;
}
