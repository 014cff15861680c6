description: LUAR as trained on Reddit (Rivera-Soto and others 2021), frozen, with the cosine.
encoder:
  kind: pretrained
  source: hf:rrivera1849/LUAR-MUD
scorer:
  kind: cosine # or mlp for the speech paper's head, or two-covariance
