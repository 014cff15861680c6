description: Sentence-BERT (Reimers and Gurevych 2019), frozen, with the cosine.
encoder:
  kind: pretrained
  source: hf:sentence-transformers/all-MiniLM-L12-v2
scorer:
  kind: cosine # or mlp for the speech paper's head, or two-covariance
