// Could the trials be answered from where their texts come from?
import { type TaskOptions, groupBy } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import { describeHiddenDomains, findHiddenDomains } from '@parlance/data/internal';
import { type LevelName, auc } from '@parlance/eval';
import { measurableLevels } from '@parlance/eval/internal';
import type { AuditTrial } from './slices.js';

export interface DomainLeak {
  domains: number;
  /** The trials whose two sides differ in domain. */
  crossing: number;
  /** The AUC of the best answer that sees only the two domains. */
  levels: { level: LevelName; auc: number }[];
  /** Says so if one domain seems to hold texts from two sources. */
  hidden?: string;
}

export async function domainLeak(
  trials: readonly AuditTrial[],
  corpus: Corpus,
  rows: readonly number[],
  task: TaskOptions,
): Promise<DomainLeak> {
  const levels = measurableLevels(trials).map(([level, own]) => {
    const cells = groupBy(own, ({ sides }) => JSON.stringify(sides.map(({ domain }) => domain).sort()));
    const guesses = [...cells.values()].flatMap((cell) => {
      const share = cell.filter(({ same }) => same).length / cell.length;
      return cell.map(() => share);
    });
    return {
      level,
      auc: auc(
        guesses,
        [...cells.values()].flat().map(({ same }) => same!),
      ),
    };
  });
  const hidden = await findHiddenDomains(corpus, rows, task);
  return {
    domains: new Set(rows.map((row) => corpus.entries[row].domain)).size,
    crossing: trials.filter(({ sides: [left, right] }) => left.domain !== right.domain).length,
    levels,
    hidden: hidden && describeHiddenDomains(hidden),
  };
}
