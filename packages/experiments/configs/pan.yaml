# PAN 2020's closed-set task, after Boenninghoff et al. (2020): both baselines, one model, and an ensemble of three.
#   parlance benchmark pan --data pan20-training-small --set test=pan20-test --out results/pan --device gpu
kind: pan
title: Authorship verification, closed set
edition: 2020

split:
  kind: closed

models:
  ngrams: { label: Character 4-grams, recipe: pangrams }
  compression: { label: Compression, recipe: compression }
  single: { label: AdHominem, recipe: adhominem, set: { encoder.topicPrefix: true } }
  ensemble:
    { label: 'AdHominem, ensemble of 3', recipe: adhominem, set: { encoder.topicPrefix: true, ensemble: 3 } }
