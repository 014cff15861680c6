// Names that were released from this package and now live in recognition.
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
