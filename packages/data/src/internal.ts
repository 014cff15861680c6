// What the other Parlance packages need of this one. It can change in any release.
export { copyWithSplits } from './corpus/corpus-file.js';
export { type EmbeddingSource, writeEmbeddings } from './corpus/embeddings-file.js';
export { fairShare } from './corpus/fair-share.js';
export { lastingSpeaker } from './document.js';
export { isLocalLabel } from './readers/voice-labels.js';
export { trimmingSchema } from './text/trim.js';
export { describeHiddenDomains, findHiddenDomains } from './trials/hidden-domains.js';
export { guardText, readAllCsv, unguardText, writeCsv } from './files/csv.js';
export { fileSource } from './files/source.js';
export { samplePassages } from './text/words.js';
