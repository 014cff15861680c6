description: The recommended recipe for transcripts of speech. Stylometric, neural and pre-trained scores, fused on dev.
members:
  - extends: stylometric
    phrases: null
  - extends: adhominem-small
    normalisation: spoken
    sampler: { partners: 0 }
  # For another language it gets no weight on dev, and is left out.
  - model: general
lines: true
phrases: { network: general }
