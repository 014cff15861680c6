# The seven open-set runs of "Deep Bayes Factor Scoring for Authorship Verification" (Boenninghoff et al.,
# PAN 2020): vocabulary sizes, hop length, and whether word vectors are trained.
#
#   parlance sweep examples/sweeps/open-set.yaml --corpus corpus.arrow --out runs/open-set
#
# The authors started from fastText vectors: add --set encoder.wordVectors=cc.en.300.vec.gz. Without them, the two
# frozen runs keep random vectors. Windows overlap by 4 tokens here, as in the authors' later code.
recipe: adhominem
set:
  encoder.characters: 150
  encoder.words: 15000
  encoder.hopLength: 25
  encoder.windowLength: 29
  encoder.trainWordVectors: true
  encoder.topicPrefix: false
points:
  - {}
  - { encoder.words: 5000 }
  - { encoder.words: 50000 }
  - { encoder.hopLength: 30, encoder.windowLength: 34 }
  - { encoder.characters: 750 }
  - { encoder.trainWordVectors: false }
  - { encoder.words: 5000, encoder.trainWordVectors: false }
