description: A small AdHominem for a processor and a corpus of a few hundred speakers.
# Line breaks, case and punctuation are the transcriber's, so the network never sees them.
normalisation: spoken
encoder:
  kind: adhominem
  words: 500
  characters: 60
  maskUnknownSpelling: true
  minTokens: 20
  # Many short windows leave less room than a few long ones to memorise the training texts.
  windowLength: 8
  hopLength: 4
  maxWindows: 800
  randomWindows: 56
  charactersPerWord: 8
  characterFilters: 16
  wordSize: 48
  wordHidden: 64
  windowHidden: 64
  vectorSize: 128
  initialisation: glorot
  dropout: { characters: 0.1, words: 0, lstm: 0.05, attention: 0, metric: 0 }
sampler:
  kind: speakers
  speakers: 32
  allowFewer: true
  partners: 0.3
losses:
  supcon: { temperature: 0.1 }
optimiser:
  learningRate: 0.003
  schedule: cosine
  warmupEpochs: 1
  weightDecay: 0.05
  averaging: 0.98
training:
  epochs: 50
  evaluateEvery: 10
scorer:
  kind: two-covariance
  unitLength: true
  shrinkage: 0.1
