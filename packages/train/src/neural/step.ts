// One step of the loop, as every worker takes it.
import type { Batch } from '@parlance/data';
import type { Assembly } from './assemble.js';
import type { StepSettings } from './trainer.js';

export interface StepOrder extends Omit<StepSettings, 'signal'> {
  batch: Batch;
  /** The batch of the following step, if it is known. */
  next?: Batch;
}

/** The next batch is prepared while this one's step runs. */
export async function takeStep(
  { preparer, trainer }: Assembly,
  { batch, next, ...settings }: StepOrder,
  signal?: AbortSignal,
): Promise<void> {
  const running = trainer.submit(await preparer.prepare(batch, settings.step), { ...settings, signal });
  if (next) preparer.prepareAhead(next, settings.step + 1);
  await running;
}
