plugins: [plugin.js]
encoder: { kind: plugin, name: bag-of-words, settings: { words: 300, size: 32 } }
sampler: { kind: plugin, name: every-speaker-once, settings: { speakers: 16 } }
losses:
  plugins:
    - { name: cosine-margin, settings: { margin: 0.2 } }
optimiser: { learningRate: 0.02 }
training: { epochs: 20, evaluateEvery: 5 }
scorer: { kind: cosine }
