// Reads one damaged file at a time with the built package, and says how that ended.
import { parentPort } from 'node:worker_threads';
import { InputError } from '@parlance/core';
import { ingest, openCorpus, readScores, readTrials } from '@parlance/data';

async function read({ path, format }) {
  if (format === 'trials') return readTrials(path);
  if (format === 'scores') return readScores(path);
  const { documents } = await ingest([path], `${path}.arrow`, { format });
  const corpus = await openCorpus(`${path}.arrow`);
  await corpus.close();
  if (corpus.entries.length !== documents || corpus.entries.some(({ wordCount }) => wordCount === 0)) {
    throw new Error('The corpus is not what the report says, or holds an empty document.');
  }
}

parentPort.on('message', (job) => {
  read(job).then(
    () => parentPort.postMessage({ outcome: 'read' }),
    (error) =>
      parentPort.postMessage(
        error instanceof InputError && error.message.length < 5000
          ? { outcome: 'refused' }
          : { outcome: 'crashed', detail: String(error.stack).slice(0, 1000) },
      ),
  );
});
parentPort.postMessage({ outcome: 'ready' });
