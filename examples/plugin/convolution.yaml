plugins: [convolution.ts]
normalisation: spoken # Hides line breaks, case and punctuation, which are the transcriber's.
encoder: { kind: plugin, name: convolution, settings: { words: 500, size: 64 } }
sampler: { kind: speakers, speakers: 32, allowFewer: true }
losses: { supcon: { temperature: 0.1 } }
optimiser: { learningRate: 0.003, schedule: cosine }
training: { epochs: 20, evaluateEvery: 5 }
scorer: { kind: two-covariance, unitLength: true }
