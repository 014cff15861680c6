description: Content-independent style vectors (Wegmann, Schraagen and Nguyen 2022), frozen, with the cosine.
encoder:
  kind: pretrained
  source: hf:AnnaWegmann/Style-Embedding
scorer:
  kind: cosine # or mlp for the speech paper's head, or two-covariance
