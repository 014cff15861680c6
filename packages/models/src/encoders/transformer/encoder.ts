// A transformer over each utterance, and a pooling of their vectors: LUAR, and the published sentence encoders.
import { InputError, range } from '@parlance/core';
import type { Arrays } from '@parlance/engine';
import { type Network, defineEncoder } from '../../network/definition.js';
import { padSequences } from '../../network/padding.js';
import type { Transcript } from '../../parts.js';
import { paddedForward } from './forward.js';
import { initialiseLuar } from './luar/initialise.js';
import { luarSchema } from './luar/recipe.js';
import { WORD_PATTERN } from './masking.js';
import { serveTransformer } from './serving.js';
import { TOKENIZER_FILE, type TransformerSettings, transformerSettingsSchema } from './settings.js';
import { loadTokenizer } from './tokenizer.js';
import { UtteranceReader } from './utterances.js';
import { dimensionOf, transformerWeightShapes } from './weights.js';

const SHAPE = ['documents', 'utterances', 'tokens'];

async function architecture(settings: TransformerSettings, files: Record<string, string>): Promise<Network> {
  if (!Object.hasOwn(files, TOKENIZER_FILE)) throw new InputError(`the encoder lacks ${TOKENIZER_FILE}.`);
  const tokenizer = await loadTokenizer(files[TOKENIZER_FILE], settings.keptWords);
  tokenizer.checkFits(settings.config.vocabularySize);
  const reader = new UtteranceReader(tokenizer, settings);
  const { masking } = tokenizer;
  return {
    dimension: dimensionOf(settings),
    weightShapes: transformerWeightShapes(settings.config, settings.embeddingSize, settings.pooling),
    inputs: {
      input_ids: {
        type: 'int32',
        shape: SHAPE,
        description: `Token ids with the special tokens, at most ${settings.maxTokens} an utterance, padded on the right`,
      },
      attention_mask: {
        type: 'int32',
        shape: SHAPE,
        description: '1 for a token, 0 for padding. An utterance of zeros is ignored',
      },
    },
    outputs: {
      utterance_attention: { shape: SHAPE.slice(0, 2), description: "Each utterance's share of the vector" },
      token_attention: {
        shape: SHAPE,
        description: "Each token's share of the last layer's attention within its utterance",
      },
    },
    exportNotes: masking && { wordPattern: WORD_PATTERN, maskToken: masking.mask },
    prepare: (transcripts) => paddedInputs(transcripts, reader),
    forward: (pass) => paddedForward(pass, settings),
    serve: (weights, options) => serveTransformer(settings, weights, reader, options),
  };
}

function paddedInputs(transcripts: readonly Transcript[], reader: UtteranceReader): Arrays {
  const documents = transcripts.map((transcript) =>
    reader.textsOf(transcript).map((text) => reader.encode(text)),
  );
  const width = Math.max(...documents.map(({ length }) => length));
  const { ids, mask } = padSequences(documents.flatMap((rows) => range(width).map((row) => rows[row] ?? [])));
  const shape = [documents.length, width, ids.shape[1]];
  return {
    input_ids: { shape, values: ids.values },
    attention_mask: { shape, values: Int32Array.from(mask.values) },
  };
}

/** A published encoder, used as it is. */
export const pretrained = { storedSettings: transformerSettingsSchema, architecture };

export const luar = defineEncoder({
  ...pretrained,
  settings: luarSchema,
  paths: ['backbone'],
  startsFrom: ['pretrained'],
  initialise: initialiseLuar,
});
