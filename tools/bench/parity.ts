// Checks that published encoders give the same vectors in Parlance as in Python, on real utterances.
import { Random } from '@parlance/core';
import yargs from 'yargs';
import { hideBin } from 'yargs/helpers';
import { holdContest, largestDifference } from './contest.js';
import type { Job } from './job.js';
import { ROWS } from './rows.js';
import { countOption, runScript, sharedOptions } from './script.js';
import { corpusFile, documentBatches, modelFolder } from './workloads.js';

const args = await yargs(hideBin(process.argv))
  .options({
    model: {
      type: 'string',
      array: true,
      default: ['hf:sentence-transformers/all-MiniLM-L12-v2', 'hf:FacebookAI/roberta-base'],
    },
    utterances: countOption(200, 'Utterances to compare, each from another document'),
    ...sharedOptions,
  })
  .version(false)
  .strict()
  .parseAsync();

await runScript(async (folder) => {
  const [documents] = await documentBatches(await corpusFile(args.corpus, folder), 1, args.utterances);
  const random = new Random(0, 'parity');
  const batches = [
    documents.map(({ speaker, utterances }) => ({ speaker, utterances: [random.pick(utterances)] })),
  ];
  const {
    ours,
    peers: [peer],
    tolerance,
  } = ROWS.embed_fp32;
  for (const source of args.model) {
    const job: Job = {
      work: 'embedding',
      device: 'cpu',
      threads: args.threads,
      folder,
      model: await modelFolder(source),
      batches,
    };
    const outcomes = await holdContest(job, [ours, peer], { python: args.python, warmUps: [], rounds: [0] });
    const difference = largestDifference(outcomes.get(ours)!.results, outcomes.get(peer)!.results, false);
    console.log(
      `${source}: the largest difference is ${difference.toExponential(1)}, and ${tolerance} is allowed.`,
    );
    if (!(difference <= tolerance)) process.exitCode = 1;
  }
});
