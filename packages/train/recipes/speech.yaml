description: The recommended recipe for transcripts of speech. Stylometric and neural scores, fused on dev.
members:
  - stylometric
  - extends: adhominem-small
    sampler: { partners: 0 }
