// parlance adapt
import type { TaskOptions } from '@parlance/core';
import { saveModel } from '@parlance/models';
import { refuseModelOverwrite } from '@parlance/models/internal';
import { type Adaptation, adapt } from '@parlance/train';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { devTable } from '../dev-table.js';
import { pluginOptionsOf, withCorpus } from '../inference.js';
import type { adaptSpec } from '../specs/training.js';

const percent = (share: number): string => `${Math.round(100 * share)}%`;

export async function run(args: ArgumentsOf<typeof adaptSpec>, task: TaskOptions): Promise<CommandResult> {
  const { model: source, out, force, device, threads } = args;
  refuseModelOverwrite(out, force);
  const { model, ...report } = await withCorpus(args.corpus, (corpus) =>
    adapt(corpus, { ...task, ...pluginOptionsOf(args), model: source, device, threads }),
  );
  await saveModel(model, out, { force });
  return {
    json: { modelFolder: out, ...report, calibration: model.calibration },
    text: [...describe(report, source), `The adapted model is in ${out}.`].join('\n'),
  };
}

function describe(report: Omit<Adaptation, 'model'>, source: string): string[] {
  const { method, documents, speakers, metrics, parentShare, partnerMatches } = report;
  if (method === 'trained') {
    return [
      `Trained the speech recipe, built on ${source}, on ${documents} documents. ${speakers} speakers recur.`,
      devTable('Held-out speakers', metrics),
    ];
  }
  const labels = method === 'unlabelled' ? 'without speaker labels' : `with ${speakers} speakers who recur`;
  const trust =
    'dev/auc' in metrics
      ? `On speakers held out in turn, the AUC is ${metrics['dev/auc'].toFixed(2)} and the Cllr ${metrics['dev/cllr'].toFixed(2)}. ` +
        'With this few speakers, both are rough.'
      : 'Its accuracy cannot be measured without labels. The ratios assume that your speakers differ as much as those of ' +
        'other corpora did, and never exceed 100 to 1. To measure them, name ten people or more who recur, and adapt again.';
  return [
    `Learnt the habits of speech in ${documents} documents, ${labels}.`,
    parentShare
      ? `${source}, centred on these texts, gives ${percent(parentShare)} of the score.`
      : `${source} does not suit these texts, and is left out.`,
    trust,
    ...(partnerMatches === undefined
      ? []
      : [
          `Two voices of one recording are two people, and share a subject. ${percent(partnerMatches)} of such pairs got 9 to 1 or more.`,
        ]),
  ];
}
