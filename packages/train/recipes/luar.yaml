description: LUAR with the settings of Rivera-Soto et al. (2021). For a GPU and at least 128 training speakers.
encoder:
  kind: luar
  backbone: hf:sentence-transformers/paraphrase-distilroberta-base-v1
  episodeLength: 16
  trainTokens: 32
  maxTokens: 512
  embeddingSize: 512
sampler:
  kind: speakers
  speakers: 128
  partners: 0
losses:
  supcon: { temperature: 0.01 }
optimiser:
  learningRate: 0.00002
  weightDecay: 0.01
  clipNorm: 0
training:
  epochs: 20
  # Keeps the batch of 256 episodes within 8 GB. Raise it on a larger card.
  chunkSize: 16
scorer:
  kind: cosine
