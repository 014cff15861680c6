description: Word TF-IDF and the cosine, a baseline of Aggazzotti, Andrews and Smith (2024).
encoder:
  kind: tfidf
  unit: words
  # To fit on other text, as the paper does on Reuters: --set encoder.corpus=reuters.arrow
scorer:
  kind: cosine
