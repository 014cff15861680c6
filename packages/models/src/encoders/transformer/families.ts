// The families of published transformers. They share one forward pass, and differ in names and in a few details.

export interface Family {
  /** What transformers may put before a weight's name, when the encoder is part of a larger model. */
  prefix: string;
  /** Before a layer's number. */
  layer: string;
  /** Within a layer, by our names. */
  names: {
    qkv: [string, string, string];
    attentionOutput: string;
    attentionNorm: string;
    input: string;
    output: string;
    outputNorm: string;
  };
  hasTokenTypes: boolean;
  /** The row of an utterance's first token in the position table. */
  positionOffset(paddingId: number): number;
  /** The table of attention biases by distance, if there is one. */
  distances?: string;
}

const bert: Family = {
  prefix: 'bert.',
  layer: 'encoder.layer.',
  names: {
    qkv: ['attention.self.query', 'attention.self.key', 'attention.self.value'],
    attentionOutput: 'attention.output.dense',
    attentionNorm: 'attention.output.LayerNorm',
    input: 'intermediate.dense',
    output: 'output.dense',
    outputNorm: 'output.LayerNorm',
  },
  hasTokenTypes: true,
  positionOffset: () => 0,
};

const roberta: Family = { ...bert, prefix: 'roberta.', positionOffset: (paddingId) => paddingId + 1 };

/** By `model_type` in config.json. */
export const FAMILIES = {
  bert,
  distilbert: {
    prefix: 'distilbert.',
    layer: 'transformer.layer.',
    names: {
      qkv: ['attention.q_lin', 'attention.k_lin', 'attention.v_lin'],
      attentionOutput: 'attention.out_lin',
      attentionNorm: 'sa_layer_norm',
      input: 'ffn.lin1',
      output: 'ffn.lin2',
      outputNorm: 'output_layer_norm',
    },
    hasTokenTypes: false,
    positionOffset: () => 0,
  },
  mpnet: {
    prefix: 'mpnet.',
    layer: bert.layer,
    names: {
      ...bert.names,
      qkv: ['attention.attn.q', 'attention.attn.k', 'attention.attn.v'],
      attentionOutput: 'attention.attn.o',
      attentionNorm: 'attention.LayerNorm',
    },
    hasTokenTypes: false,
    positionOffset: () => 2,
    distances: 'encoder.relative_attention_bias.weight',
  },
  roberta,
  'xlm-roberta': roberta,
  // Older LUAR checkpoints do not name their backbone, which is a RoBERTa.
  LUAR: roberta,
} satisfies Record<string, Family>;
