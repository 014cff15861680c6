// Copies a run folder to MLflow in the background. The folder is the queue, so a failure costs only a warning.
import { setTimeout as sleep } from 'node:timers/promises';
import { type TaskOptions, messageOf } from '@parlance/core';
import { type MlflowSettings, Transport, mlflowSettings } from '@parlance/core/mlflow';
import { MlflowClient } from './client.js';
import { type SyncResult, syncRun } from './sync.js';

const INTERVAL_MS = 5000;
const MAX_INTERVAL_MS = 60_000;
/** How long the end of a run waits: in all when interrupted, and through a silence otherwise. */
const PATIENCE_MS = { interrupted: 2000, serverDown: 3000, serverUp: 15_000 };

export interface Mirror {
  /** Sends what is left, if the server is there to take it. Never throws. */
  close(interrupted: boolean): Promise<void>;
}

/** Undefined unless `MLFLOW_TRACKING_URI` names a server. */
export function startMirror(folder: string, options: TaskOptions): Mirror | undefined {
  const warn = (cause: string): void =>
    options.onWarning?.(`${cause} Everything is kept in ${folder}: \`parlance runs sync\` sends it later.`);
  let settings: MlflowSettings | undefined;
  try {
    settings = mlflowSettings();
  } catch (error) {
    warn(messageOf(error));
  }
  if (!settings) return undefined;

  const { server, maxRetries } = settings;
  const [closing, givingUp] = [new AbortController(), new AbortController()];
  // Few and quick retries: the next pass is the real one.
  const impatient = {
    ...settings,
    maxRetries: Math.min(maxRetries, 2),
    backoffFactor: 0.1,
    backoffJitter: 0.2,
  };
  const transport = new Transport(impatient, { signal: givingUp.signal });
  const client = new MlflowClient(transport);
  let failures = 0;
  let shownUrl: string | undefined;

  const pass = async (): Promise<SyncResult | undefined> => {
    try {
      const result = await syncRun(folder, client);
      if (result.url !== shownUrl) options.onMessage?.(`MLflow: ${(shownUrl = result.url)}`);
      failures = 0;
      return result;
    } catch (error) {
      if (failures++ === 0)
        warn(givingUp.signal.aborted ? `MLflow at ${server} is slow to answer.` : messageOf(error));
      return undefined;
    }
  };
  const passes = (async () => {
    while (!closing.signal.aborted) {
      await pass();
      const wait = Math.min(INTERVAL_MS * 2 ** failures, MAX_INTERVAL_MS);
      await sleep(wait, undefined, { signal: closing.signal, ref: false }).catch(() => undefined);
    }
  })();

  return {
    close: async (interrupted) => {
      closing.abort();
      const start = performance.now();
      const watchdog = setInterval(() => {
        const now = performance.now();
        const silence = now - Math.max(start, transport.lastActivity);
        const isHurried = interrupted || options.signal?.aborted;
        if (silence > PATIENCE_MS[transport.isAnswering ? 'serverUp' : 'serverDown']) givingUp.abort();
        if (isHurried && now - start > PATIENCE_MS.interrupted) givingUp.abort();
      }, 100);
      await passes;
      const result = await pass();
      clearInterval(watchdog);
      if (result?.problem) options.onWarning?.(`MLflow: ${result.problem}`);
      if (result?.modelVersion) options.onMessage?.(`MLflow: registered as version ${result.modelVersion}.`);
    },
  };
}
