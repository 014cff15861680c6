description: Rebuilds the model that ships. It is for English of a kind that it has not seen, so give it several corpora.
properNames: dropped
members:
  # Rare habits that both texts share. The principal axes also hold the kind of speech, so they count for little.
  - extends: stylometric
    name: rare-habits
    scorer: { residualWeight: 320, residualExcess: true }
  # Edited transcripts leave these out, so they are listed and not learnt.
  - name: fillers
    encoder:
      kind: stylometric
      layout: ignored
      features: rates
      views: { words: 0, pairs: 0, frames: 0, recurrences: 0, characters: 0, disfluencies: 0 }
      always:
        words: [uh, um, er, erm, eh, ah, oh, mm, hm, hmm, mhm, huh, yeah]
        pairs: [you know, i mean, i guess, sort of, kind of]
        disfluencies: [word twice]
    scorer: { kind: rates, within: 0.07, between: 0.35 }
  - name: common-words
    encoder:
      kind: stylometric
      layout: ignored
      features: rates
      views: { words: 300, pairs: 200, frames: 0, recurrences: 0, characters: 0, disfluencies: 0 }
    scorer: { kind: rates, within: 0.04, between: 0.08 }
weights: [0.05, 0.6, 0.25]
calibration:
  unseenDomains: true
