// parlance embed
import { InputError, type TaskOptions, range } from '@parlance/core';
import { writeEmbeddings } from '@parlance/data/internal';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { checkOutputs, withCorpus, withModel } from '../inference.js';
import type { embedSpec } from '../specs/scoring.js';

export async function run(args: ArgumentsOf<typeof embedSpec>, task: TaskOptions): Promise<CommandResult> {
  const { out, split } = args;
  await checkOutputs([out], [args.corpus], args.force);
  return withCorpus(args.corpus, (corpus) => {
    const rows = split ? corpus.rowsIn(split) : range(corpus.entries.length);
    if (split && rows.length === 0) {
      throw new InputError(`${corpus.name} has no ${split} split. Make one with "parlance split".`);
    }
    return withModel(args, task, async (model) => {
      const { dimension, fingerprint } = model;
      const source = {
        corpus,
        dimension,
        model: { name: model.stored.name, fingerprint, precision: args.precision },
      };
      await writeEmbeddings(out, model.embedCorpus(corpus, rows, task), source);
      return {
        json: { out, documents: rows.length, dimension },
        text: `Wrote ${rows.length} vectors of length ${dimension} to ${out}.`,
      };
    });
  });
}
