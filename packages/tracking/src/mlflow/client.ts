// The calls of MLflow's REST API that a mirror needs. Each can be repeated without making anything twice.
import { MlflowError, type Transport, ignoring } from '@parlance/core/mlflow';
import type { MetricLine } from '../metric-log.js';
import { storeNumbers } from '../record.js';
import { type BatchKind, legalKey, legalValue, splitIntoBatches } from './limits.js';

/** Ties a run on the server to its folder, so that a create whose answer was lost is not repeated. */
const FOLDER_ID_TAG = 'parlance.run_id';
const MAX_DIGEST_LENGTH = 32;

export interface RemoteRun {
  run_id: string;
  experiment_id: string;
  artifact_uri: string;
  lifecycle_stage: 'active' | 'deleted';
}

type Pairs = Iterable<readonly [string, unknown]>;

export class MlflowClient {
  constructor(readonly transport: Transport) {}

  /** The id of the experiment that the settings name, which is created if need be. */
  async experimentId(): Promise<string> {
    const { experiment } = this.transport.settings;
    if ('id' in experiment) return experiment.id;
    const find = async (): Promise<string> => {
      type Found = { experiment: { experiment_id: string; lifecycle_stage: string } };
      const found = await this.transport.get<Found>('experiments/get-by-name', {
        experiment_name: experiment.name,
      });
      if (found.experiment.lifecycle_stage === 'active') return found.experiment.experiment_id;
      throw new MlflowError(
        `The MLflow experiment "${experiment.name}" was deleted. Restore it, or set MLFLOW_EXPERIMENT_NAME.`,
        { status: 400 },
      );
    };
    const existing = await find().catch(ignoring('RESOURCE_DOES_NOT_EXIST'));
    if (existing !== undefined) return existing;
    await this.transport.post('experiments/create', experiment).catch(ignoring('RESOURCE_ALREADY_EXISTS'));
    return find();
  }

  async getRun(runId: string): Promise<RemoteRun | undefined> {
    const found = await this.transport
      .get<{ run: { info: RemoteRun } }>('runs/get', { run_id: runId })
      .catch(ignoring('RESOURCE_DOES_NOT_EXIST'));
    return found?.run.info;
  }

  findOrCreateRun(
    experimentId: string,
    run: { id: string; name: string; startedAt: string },
  ): Promise<RemoteRun> {
    const query = {
      experiment_ids: [experimentId],
      filter: `tags.\`${FOLDER_ID_TAG}\` = '${run.id}'`,
      run_view_type: 'ALL',
    };
    return this.#findOrCreate(
      async () =>
        (await this.transport.search<{ info: RemoteRun }>('post', 'runs/search', query, 'runs'))[0]?.info,
      async () => {
        const created = await this.transport.postOnce<{ run: { info: RemoteRun } }>('runs/create', {
          experiment_id: experimentId,
          run_name: run.name,
          start_time: Date.parse(run.startedAt),
          tags: [{ key: FOLDER_ID_TAG, value: run.id }],
        });
        return created.run.info;
      },
    );
  }

  async setStatus(runId: string, status: string, endTime: number | undefined): Promise<void> {
    await this.transport.post('runs/update', { run_id: runId, status, end_time: endTime });
  }

  /** The server keeps one copy of a point that it gets twice with the same time and step. Returns their number. */
  async logMetrics(runId: string, lines: readonly MetricLine[]): Promise<number> {
    const points = lines.flatMap(({ step, time, values }) =>
      Object.entries(storeNumbers(values)).map(([key, value]) => ({
        key: legalKey(key),
        value,
        step: Math.round(step),
        timestamp: time,
      })),
    );
    await this.#logBatches(runId, 'metrics', points);
    return points.length;
  }

  /** Pairs whose value is undefined are left out. */
  async logPairs(runId: string, kind: 'params' | 'tags', pairs: Pairs): Promise<void> {
    const items = [...pairs]
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => ({ key: legalKey(key), value: legalValue(value) }));
    await this.#logBatches(runId, kind, items);
  }

  async deleteTag(runId: string, key: string): Promise<void> {
    await this.transport
      .post('runs/delete-tag', { run_id: runId, key })
      .catch(ignoring('RESOURCE_DOES_NOT_EXIST'));
  }

  async logCorpus(runId: string, hash: string): Promise<void> {
    const source = JSON.stringify({ uri: `corpus:${hash}` });
    const dataset = {
      name: 'corpus',
      digest: hash.slice(0, MAX_DIGEST_LENGTH),
      source_type: 'local',
      source,
    };
    const tags = [{ key: 'mlflow.data.context', value: 'training' }];
    await this.transport.post('runs/log-inputs', { run_id: runId, datasets: [{ dataset, tags }] });
  }

  /** Makes the run's artifact folder `path` a version of the registered model `name`, and returns the version. */
  async registerModel(name: string, run: RemoteRun, path: string): Promise<string> {
    type Version = { name: string; version: string };
    const registry = this.transport.registry();
    // A registry on another server cannot check an address against the run, and refuses it.
    const root = registry === this.transport ? run.artifact_uri : `runs:/${run.run_id}`;
    await registry.post('registered-models/create', { name }).catch(ignoring('RESOURCE_ALREADY_EXISTS'));
    const query = { filter: `run_id = '${run.run_id}'` };
    return this.#findOrCreate(
      async () => {
        const versions = await registry.search<Version>(
          'get',
          'model-versions/search',
          query,
          'model_versions',
        );
        return versions.find((version) => version.name === name)?.version;
      },
      async () => {
        const body = { name, source: `${root}/${path}`, run_id: run.run_id };
        const created = await registry.postOnce<{ model_version: Version }>('model-versions/create', body);
        return created.model_version.version;
      },
    );
  }

  /** A create is never retried blindly: it may have worked, and only its answer been lost. */
  async #findOrCreate<T>(find: () => Promise<T | undefined>, create: () => Promise<T>): Promise<T> {
    let isRetry = false;
    return (
      (await find()) ??
      this.transport.retrying(async () => {
        const found = isRetry ? await find() : undefined;
        isRetry = true;
        return found ?? create();
      })
    );
  }

  async #logBatches(runId: string, kind: BatchKind, items: readonly object[]): Promise<void> {
    for (const batch of splitIntoBatches(kind, items)) {
      await this.transport.post('runs/log-batch', { run_id: runId, [kind]: batch });
    }
  }
}
