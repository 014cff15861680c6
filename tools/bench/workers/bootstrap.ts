import { type LevelResult, evaluateScores } from '@parlance/eval';
import type { Job, Worker } from '../job.js';

export async function start({ trials: given }: Job): Promise<Worker> {
  const trials = given!.scores.map((score, index) => ({
    left: `l${index}`,
    right: `r${index}`,
    score,
    same: given!.same[index],
  }));
  let result: LevelResult;
  return {
    run: async () => void ([result] = evaluateScores(trials, { method: 'trials', resamples: 1000 }).levels),
    results: () => [
      [result.auc, result.eer],
      [result.aucInterval!, result.eerInterval!].flatMap(({ low, high }) => [low, high]),
    ],
  };
}
