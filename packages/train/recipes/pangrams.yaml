description: PAN's baseline, the cosine of TF-IDF over the 3,000 most frequent character 4-grams.
encoder:
  kind: tfidf
  unit: characters
  size: 4
  maxTerms: 3000
scorer:
  kind: cosine
calibration:
  answers: rescale
