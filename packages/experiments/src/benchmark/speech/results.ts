// The scores of every model under every condition. A cell is bootstrapped when a table first asks for it.
import type { Level, ScoredTrial } from '@parlance/data';
import { type BootstrapOptions, evaluateScores } from '@parlance/eval';
import type { GridCell } from '../report/grid-tables.js';
import { type Condition, conditionKey } from './conditions.js';

export class Results {
  readonly #trials = new Map<string, ScoredTrial[]>();
  readonly #cells = new Map<string, GridCell>();

  constructor(readonly statistics: BootstrapOptions) {}

  add(model: string, condition: Condition, trials: ScoredTrial[]): void {
    this.#trials.set(`${model}/${conditionKey(condition)}`, trials);
  }

  trials(model: string, condition: Condition): ScoredTrial[] {
    return this.#trials.get(`${model}/${conditionKey(condition)}`) ?? [];
  }

  cell(model: string, condition: Condition, level: Level): GridCell | undefined {
    const key = `${model}/${conditionKey(condition)}/${level}`;
    if (!this.#cells.has(key)) {
      const trials = this.trials(model, condition).filter((trial) => trial.level === level);
      if (trials.length === 0) return undefined;
      this.#cells.set(key, { trials, result: evaluateScores(trials, this.statistics).levels[0] });
    }
    return this.#cells.get(key);
  }
}
