export { fetchHubFolder } from '../../hub/download.js';
export { type Safetensors, encodeSafetensors, readSafetensors } from '../../safetensors.js';
export { type Backbone, loadBackbone, withFirstLayers } from './backbone.js';
export { buildTokenizer } from './build-tokenizer.js';
export { loadTransformerEncoder } from './encoder.js';
export { maskableWords } from './masking.js';
export { type PackedRows, packRows } from './packing.js';
export { pretrainedEncoderSchema, storePublishedEncoder } from './pretrained.js';
export {
  type BackboneConfig,
  JOINED_MAX_SCALE,
  POOLINGS,
  type Pooling,
  type TransformerSettings,
  backboneConfigSchema,
  luarPart,
} from './settings.js';
export { type Tokenizer, loadTokenizer } from './tokenizer.js';
export { pooledSize, transformerWeightShapes } from './weights.js';
