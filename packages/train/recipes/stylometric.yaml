description: Counted habits of speech with a two-covariance scorer. It trains in seconds and needs no native runtime.
encoder:
  kind: stylometric
scorer:
  kind: two-covariance
  lengthShare: 0.35
  residualShare: 0.3
  residualWeight: 14
