// parlance demo
import type { TaskOptions } from '@parlance/core';
import { evaluationTables, runDemo } from '@parlance/experiments';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { formatReportTable } from '../format-report.js';
import type { demoSpec } from '../specs/runtime.js';
import { verificationText } from '../verification-text.js';

export async function run(args: ArgumentsOf<typeof demoSpec>, task: TaskOptions): Promise<CommandResult> {
  const { out, epochs, force, device, threads } = args;
  const { evaluation, ...result } = await runDemo({ ...task, out, epochs, force, device, threads });
  const [verification] = evaluationTables(evaluation);
  const caption = `Did one president write both passages? ${result.speakers.length} presidents that the model has never seen:`;
  const { left, right, verification: answer } = result.example!;
  const text = [
    formatReportTable({ ...verification, caption }),
    'Chance is an AUC of 0.5. At base, the decade helps. At hard it misleads: a "same" pair is from two decades, and a "different" pair from one.',
    '',
    `The corpus is ${result.corpus} and the run is ${result.run}.`,
    'Give them to `parlance evaluate --model RUN --corpus CORPUS --audit` for every measure.',
    '',
    `No training is needed to ask. This is the model that ships, on ${left} and ${right}, as \`parlance verify\` runs it:`,
    verificationText(answer, 'general'),
  ];
  return { json: { ...result, levels: evaluation.levels }, text: text.join('\n') };
}
