# The open-set table of Boenninghoff et al. (2020): unseen authors and fandoms, and seven settings of AdHominem.
#   parlance benchmark pan-open --data pan20-training-large --out results/pan-open --device gpu
kind: pan
title: Authorship verification, open set
edition: 2020

split:
  kind: open

models:
  ngrams: { label: Character 4-grams, recipe: pangrams }
  compression: { label: Compression, recipe: compression }
  words-15000:
    label: 15,000 words
    recipe: adhominem
    set: { encoder: { characters: 150, words: 15000, hopLength: 25 } }
  words-5000:
    label: 5,000 words
    recipe: adhominem
    set: { encoder: { characters: 150, words: 5000, hopLength: 25 } }
  words-50000:
    label: 50,000 words
    recipe: adhominem
    set: { encoder: { characters: 150, words: 50000, hopLength: 25 } }
  hop-30:
    label: 15,000 words, hop 30
    recipe: adhominem
    set: { encoder: { characters: 150, words: 15000, hopLength: 30 } }
  characters-750:
    label: 15,000 words, 750 characters
    recipe: adhominem
    set: { encoder: { characters: 750, words: 15000, hopLength: 25 } }
  # The paper freezes fastText's vectors: --set models.frozen-5000.set.encoder.wordVectors=cc.en.300.vec.gz
  frozen-15000:
    label: 15,000 frozen words
    recipe: adhominem
    set: { encoder: { characters: 150, words: 15000, hopLength: 25, trainWordVectors: false } }
  frozen-5000:
    label: 5,000 frozen words
    recipe: adhominem
    set: { encoder: { characters: 150, words: 5000, hopLength: 25, trainWordVectors: false } }
