export { fetchHubFolder } from '../../hub/download.js';
export { type Safetensors, encodeSafetensors, readSafetensors } from '../../safetensors.js';
export { type Backbone, loadBackbone } from './backbone.js';
export { buildTokenizer } from './build-tokenizer.js';
export { type PackedRows, packRows } from './packing.js';
export { pretrainedEncoderSchema, storePublishedEncoder } from './pretrained.js';
export { type BackboneConfig, type TransformerSettings, backboneConfigSchema, luarPart } from './settings.js';
export { type Tokenizer, loadTokenizer } from './tokenizer.js';
export { transformerWeightShapes } from './weights.js';
