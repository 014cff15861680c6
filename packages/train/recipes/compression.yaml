description: PAN's compression baseline, on how well each text predicts the characters of the other.
encoder:
  kind: characters
scorer:
  kind: compression
  order: 5
  features: symmetric
