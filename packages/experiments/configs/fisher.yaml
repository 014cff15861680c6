# The experiments of Aggazzotti, Andrews and Smith (2024) on Fisher English, parts 1 and 2.
#   parlance benchmark fisher --data fe_03_p1_tran --data fe_03_p2_tran --out results/fisher --device gpu
kind: speech
title: Speaker attribution on Fisher
skipUtterances: 5

styles:
  bbn: { label: BBN, format: fisher-bbn }
  ldc: { label: LDC, format: fisher-ldc }
  normldc: { label: NormLDC, format: fisher-ldc, normalisation: normldc }

# The paper's split and trials, drawn again from Fisher's tables.
# To read the lists that its own generator wrote: --set trials.lists=FOLDER
trials:
  protocol: fisher

models:
  # The paper fits these two on Reuters and on PAN's fan fiction: --set models.tfidf.fitOn=reuters.arrow
  tfidf: { label: TF-IDF, recipe: tfidf }
  pangrams:
    label: PANgrams
    recipe: pangrams
    fineTune: refit
    experiments: [out-of-the-box, fine-tuning, length]
  adhominem: { label: AdHominem, recipe: adhominem, set: { scorer.kind: distance } }
  sbert:
    label: SBERT
    model: hf:sentence-transformers/all-MiniLM-L12-v2
    optional: true
    experiments: [out-of-the-box, fine-tuning, length]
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
  pretrain-bbn: { label: PreTrain-BBN, recipe: luar, trainOn: bbn, experiments: [pre-training] }
  pretrain-ldc: { label: PreTrain-LDC, recipe: luar, trainOn: ldc, experiments: [pre-training] }

length:
  utterances: [25, 75, 135]
  ends: 50
  styles: [ldc, bbn]
