description: AdHominem with deep Bayes factor scoring, at the sizes of Boenninghoff et al. (2020). For a large corpus.
encoder:
  kind: adhominem
  words: 5000
  characters: 300
  windowLength: 30
  hopLength: 26
  maxWindows: 210
  # The paper starts from fastText: --set encoder.wordVectors=cc.en.300.vec.gz
  wordSize: 300
  wordHidden: 50
  windowHidden: 50
  vectorSize: 60
sampler:
  kind: pairs
  pairs: 40
losses:
  contrastive: { weight: 1 }
  bce: { weight: 1 }
  bayes: { weight: 1 }
optimiser:
  learningRate: 0.0006
  schedule: linear
  finalRate: 0.0002
  decayEpochs: 30
  clipNorm: 5
training:
  epochs: 35
  patience: 10
scorer:
  kind: bayes
