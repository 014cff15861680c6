description: A small AdHominem for a processor and a corpus of a few hundred speakers.
encoder:
  kind: adhominem
  words: 500
  characters: 60
  maskUnknownSpelling: true
  randomWindows: 16
  hopLength: 15
  charactersPerWord: 8
  characterFilters: 16
  wordSize: 48
  wordHidden: 48
  windowHidden: 32
  vectorSize: 64
  initialisation: glorot
  dropout: { characters: 0.1, words: 0.05, lstm: 0.1, attention: 0, metric: 0.1 }
sampler:
  kind: speakers
  speakers: 32
losses:
  supcon: { temperature: 0.1 }
optimiser:
  learningRate: 0.003
  schedule: cosine
  warmupEpochs: 1
  weightDecay: 0.05
  averaging: 0.98
training:
  epochs: 30
  evaluateEvery: 5
scorer:
  kind: cosine
