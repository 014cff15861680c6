# The experiments of Aggazzotti, Andrews and Smith (2024) on the Switchboard Dialog Act corpus, sized for a CPU.
#   parlance benchmark swda --data swda.zip --out results/swda
kind: speech
title: Speaker attribution on SwDA
skipUtterances: 5
precision: int8

styles:
  transcribed: { label: As transcribed }
  normalised: { label: Normalised, normalisation: luarnorm }

models:
  # The paper fits these two on Reuters and on PAN's fan fiction: --set models.tfidf.fitOn=reuters.arrow
  tfidf: { label: TF-IDF, recipe: tfidf }
  pangrams:
    label: PANgrams
    recipe: pangrams
    fineTune: refit
    experiments: [out-of-the-box, fine-tuning, length]
  # Not in the paper, which proposes such a baseline.
  stylometric:
    label: Stylometric
    recipe: stylometric
    experiments: [out-of-the-box]
  # The paper asks what the transcription style does to a model, so this one must see it.
  adhominem:
    label: AdHominem
    recipe: adhominem-small
    set: { normalisation: none }
    trainOn: transcribed
  sbert:
    label: SBERT
    model: hf:sentence-transformers/all-MiniLM-L12-v2
    optional: true
    experiments: [out-of-the-box, fine-tuning, pre-training, length]
  cisr:
    label: CISR
    model: hf:AnnaWegmann/Style-Embedding
    optional: true
    experiments: [out-of-the-box, fine-tuning, length]
  luar:
    label: LUAR
    model: hf:rrivera1849/LUAR-MUD
    optional: true
    experiments: [out-of-the-box, fine-tuning, pre-training, length]
  luarnorm:
    label: LUARnorm
    needs: 'LUAR trained on normalised Reddit comments: --set models.luarnorm.model=RUN'
    experiments: [pre-training]
  pretrain:
    label: PreTrain
    recipe: luar-small
    trainOn: transcribed
    experiments: [pre-training, length]

# A side of SwDA has about half the utterances of one of Fisher.
length:
  utterances: [10, 20, 40]
  ends: 20
  styles: [transcribed]
