description: The recommended recipe for transcripts of speech. Stylometric and neural scores, fused on dev.
members:
  - stylometric
  - extends: adhominem-small
    normalisation: spoken
    sampler: { partners: 0 }
