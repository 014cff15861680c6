export { loadAdhominemEncoder } from './encoder.js';
export { type WindowedDocument, adhominemInputs, windowDocument, windowStarts } from './inputs.js';
export { type AdhominemSettings, adhominemSettingsSchema, adhominemShape } from './settings.js';
export { tokeniseDocument, tokeniseUtterance } from './tokens.js';
export { AdhominemVocabulary, VOCABULARY_FILE } from './vocabulary.js';
export { adhominemWeightShapes } from './weights.js';
