description: LUAR on the lower part of MiniLM, for a processor and a corpus of a few hundred speakers.
encoder:
  kind: luar
  backbone: hf:sentence-transformers/all-MiniLM-L6-v2
  layers: 1
  keptWords: 800
  episodeLength: 24
  episodeSize: fixed
  episodeOrder: scattered
  maxTokens: 64
  pooling: weighted+max
  embeddingSize: 0
sampler:
  kind: speakers
  speakers: 32
  allowFewer: true
  partners: 0.3
losses:
  supcon: { temperature: 0.1 }
optimiser:
  learningRate: 0.001
  schedule: cosine
  warmupEpochs: 0.5
  weightDecay: 0.01
training:
  # Longer training memorises a few hundred speakers.
  epochs: 8
  evaluateEvery: 8
scorer:
  kind: two-covariance
  unitLength: true
  dimensions: 150
  shrinkage: 0.2
  residualShare: 0.7
  residualWeight: 3
