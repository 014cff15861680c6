// Draws one epoch from a sampler over a whole corpus, as training would: resample.js CORPUS pairs|speakers
import {
  openCorpus,
  pairSampler,
  pairSamplerSchema,
  speakerSampler,
  speakerSamplerSchema,
} from '@parlance/data';

const [path, kind] = process.argv.slice(2);
const corpus = await openCorpus(path);
const rows = [...corpus.entries.keys()];
const sampler =
  kind === 'pairs'
    ? pairSampler(corpus, rows, pairSamplerSchema.parse({ kind }), 0)
    : speakerSampler(corpus, rows, speakerSamplerSchema.parse({ kind }), 0);
console.log(sampler.epoch(1).counts);
await corpus.close();
