// Names that the first release had at the package's root. They stay importable from there.
export {
  /** @deprecated Import it from the recognition package. */
  type Candidate,
  /** @deprecated Import it from the recognition package. */
  type ExplanationOptions,
  /** @deprecated Import it from the recognition package. */
  type Identification,
  /** @deprecated Import it from the recognition package. */
  type IdentifyOptions,
  /** @deprecated Import it from the recognition package. */
  type Query,
  /** @deprecated Import it from the recognition package. */
  type Recordings,
  /** @deprecated Import it from the recognition package. */
  type SampleOptions,
  /** @deprecated Import it from the recognition package. */
  type Verification,
  /** @deprecated Import it from the recognition package. */
  type VerifyOptions,
  /** @deprecated Import it from the recognition package. */
  describeVerification,
  /** @deprecated Import it from the recognition package. */
  explanationPage,
  /** @deprecated Import it from the recognition package. */
  identify,
  /** @deprecated Import it from the recognition package. */
  readRecordings,
  /** @deprecated Import it from the recognition package. */
  verify,
} from '@parlance/recognition';
export {
  /** @deprecated Only the CLI needs it, from `experiments/internal`. */
  type ErrorText,
  /** @deprecated Only the CLI needs it, from `experiments/internal`. */
  describeSettings,
  /** @deprecated Only the CLI needs it, from `experiments/internal`. */
  describeWorstTrial,
  /** @deprecated Only the CLI needs it, from `experiments/internal`. */
  leaderboardCells,
  /** @deprecated Only the CLI needs it, from `experiments/internal`. */
  refuseWhileQueued,
} from './internal.js';
