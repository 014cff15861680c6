description: LUAR on the lower part of MiniLM, for a processor and a corpus of a few hundred speakers.
encoder:
  kind: luar
  backbone: hf:sentence-transformers/all-MiniLM-L6-v2
  layers: 1
  keptWords: 500
  episodeLength: 24
  episodeSize: fixed
  maxTokens: 64
  pooling: weighted
  embeddingSize: 0
sampler:
  kind: speakers
  speakers: 32
losses:
  supcon: { temperature: 0.1 }
optimiser:
  learningRate: 0.001
  schedule: cosine
  warmupEpochs: 0.5
  weightDecay: 0.01
training:
  epochs: 12
  evaluateEvery: 4
scorer:
  kind: two-covariance
  similarity: cosine
  dimensions: 150
  shrinkage: 0.3
