import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { InputError, range } from '@parlance/core';
import { Transport } from '@parlance/core/mlflow';
import { loadModel, readModel } from '@parlance/models';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  PYTHON,
  PYTHON_CLIENT_ENV,
  cliJson,
  runCli,
  scratchFolder,
  startCli,
} from '../../../tools/testing/index.js';
import { MlflowServer } from '../../../tools/testing/mlflow-server.js';
import { FIXTURES } from '../../../tools/release/fixtures.js';
import { logEvaluation, logReport, mlflowSettings, openRun, syncRuns } from '../src/index.js';

describe.skipIf(!PYTHON)('a real MLflow server', () => {
  const root = scratchFolder();
  const server = new MlflowServer(PYTHON, root);
  const given = {
    recipe: { training: { epochs: 3 } },
    seed: 7,
    corpusHash: 'c0ffee'.repeat(10),
    environment: { threads: 1 },
  };
  const cli = () => ({ env: { MLFLOW_TRACKING_URI: server.uri } });

  beforeAll(async () => {
    await server.start();
    vi.stubEnv('MLFLOW_TRACKING_URI', server.uri);
  });
  afterAll(() => server.stop());

  /** The one run of that name. */
  async function remote(name) {
    const { experiment } = await server.api('experiments/get-by-name?experiment_name=parlance');
    const filter = `attributes.run_name = '${name}'`;
    const { runs } = await server.api('runs/search', { experiment_ids: [experiment.experiment_id], filter });
    expect(runs).toHaveLength(1);
    const [{ info, data, inputs }] = runs;
    const [params, tags, metrics] = [data.params, data.tags, data.metrics].map((list = []) =>
      Object.fromEntries(list.map(({ key, value }) => [key, value])),
    );
    const history = async (key) =>
      (
        await server.api(`metrics/get-history?run_id=${info.run_id}&metric_key=${key}&max_results=9999`)
      ).metrics
        .map(({ step, value }) => [step, value])
        .sort(([a], [b]) => a - b);
    const files = async (path = '') =>
      ((await server.api(`artifacts/list?run_id=${info.run_id}&path=${path}`)).files ?? []).map(
        (file) => file.path,
      );
    return { info, inputs, params, tags, metrics, history, files };
  }

  function writeModel(run) {
    mkdirSync(join(run.modelFolder, 'membre é'), { recursive: true });
    writeFileSync(join(run.modelFolder, 'membre é/weights.bin'), Buffer.alloc(300_000, 200));
  }

  test('gets params, curves, final metrics, the corpus and system metrics, but not the model', async () => {
    const many = Object.fromEntries(range(150).map((n) => [`key${n}`, n]));
    const onWarning = vi.fn();
    const recipe = { ...given.recipe, many, long: '語'.repeat(7000), 'odd%': null };
    const run = await openRun(join(root, 'plain'), { ...given, recipe, onWarning });
    for (const step of range(1200)) run.logMetrics(step, { loss: step / 8 });
    run.logMetrics(1, { 'c@1': 0.5, broken: NaN, huge: Infinity });
    writeModel(run);
    await run.finish({ 'dev/auc': 0.75 });
    expect(onWarning.mock.calls).toEqual([]);

    const { info, inputs, params, tags, metrics, history, files } = await remote('plain');
    expect(info.status).toBe('FINISHED');
    expect(params).toMatchObject({ 'training.epochs': '3', seed: '7', 'many.key149': '149' });
    expect(tags).toMatchObject({ 'parlance.corpus_hash': given.corpusHash, 'parlance.threads': '1' });
    expect(inputs.dataset_inputs[0].dataset.digest).toBe(given.corpusHash.slice(0, 32));
    expect(metrics).toMatchObject({ 'final/dev/auc': 0.75, c_at_1: 0.5, broken: 'NaN' });
    expect(metrics['system/process_memory_megabytes']).toBeGreaterThan(10);
    expect(await history('loss')).toEqual(range(1200).map((step) => [step, step / 8]));
    expect(await files()).toEqual(['recipe.yaml', 'run.json']);

    const query = { run_id: info.run_id, metric_key: 'loss', max_results: '500' };
    const paged = await new Transport(mlflowSettings()).search(
      'get',
      'metrics/get-history',
      query,
      'metrics',
    );
    expect(new Set(paged.map(({ step }) => step)).size).toBe(1200);
  });

  test('registers a model once, however often it is synced', async () => {
    const run = await openRun(join(root, 'registered'), { ...given, register: "team's model" });
    writeModel(run);
    await run.finish({ auc: 1 });
    rmSync(join(run.folder, 'mlflow.json'));
    expect(await cliJson(['runs', 'sync', run.folder], cli())).toMatchObject([{ modelVersion: '1' }]);
    const { info, history } = await remote('registered');
    expect((await server.api('model-versions/search')).model_versions).toMatchObject([
      { name: "team's model", run_id: info.run_id, source: `${info.artifact_uri}/model` },
    ]);
    expect(await history('final/auc')).toEqual([[0, 1]]);
    const stored = join(root, 'artifacts', new URL(info.artifact_uri).pathname, 'model/membre é/weights.bin');
    expect(readFileSync(stored).equals(Buffer.alloc(300_000, 200))).toBe(true);
  });

  /** For one test. */
  function setEnv(variables) {
    for (const [name, value] of Object.entries(variables)) {
      const before = process.env[name];
      vi.stubEnv(name, value);
      onTestFinished(() => void vi.stubEnv(name, before));
    }
  }

  /** A run that ends with a copy of one of the released models. */
  async function register(folder, fixture, name, options = {}) {
    const run = await openRun(join(root, folder), { ...given, register: name, ...options });
    cpSync(join(FIXTURES, 'models', fixture), run.modelFolder, { recursive: true });
    await run.finish({});
    return run;
  }

  const released = (fixture) => readModel(join(FIXTURES, 'models', fixture));
  const cache = join(root, 'cache');

  describe('a registered model', () => {
    const NAME = 'voices é';
    const moveAlias = (version) =>
      server.api('registered-models/alias', { name: NAME, alias: 'best', version });
    beforeAll(async () => {
      await register('first', 'fusion', NAME);
      await register('second', 'pangrams', NAME);
      await moveAlias('1');
    });

    test('loads by version, alias, stage or run, and is downloaded once', async () => {
      setEnv({ PARLANCE_CACHE: cache });
      const { run_id: runId } = (await remote('first')).info;
      await server.api('model-versions/transition-stage', { name: NAME, version: '1', stage: 'Production' });
      const onProgress = vi.fn();
      expect(await readModel(`models:/${NAME}/1`, { onProgress })).toEqual(await released('fusion'));
      expect(onProgress).toHaveBeenCalled();
      onProgress.mockClear();
      for (const uri of [
        `models:/${NAME}@best`,
        `models:/${NAME}/Production`,
        `runs:/${runId}/model`,
        `runs:/${runId}`,
      ]) {
        expect(await readModel(uri, { onProgress })).toEqual(await released('fusion'));
      }
      expect(onProgress).not.toHaveBeenCalled();

      const [copy] = readdirSync(join(cache, 'mlflow/models'));
      writeFileSync(join(cache, 'mlflow/models', copy, 'weights.safetensors'), '');
      expect(await readModel(`models:/${NAME}/1`)).toEqual(await released('fusion'));

      await moveAlias('2');
      for (const uri of [`models:/${NAME}@best`, `models:/${NAME}/latest`]) {
        expect(await readModel(uri)).toEqual(await released('pangrams'));
      }
    });

    test('that is not there, or is not ours, is bad input that says so', async () => {
      setEnv({ PARLANCE_CACHE: cache });
      for (const [uri, message] of [
        [`models:/${NAME}/9`, 'was not found'],
        [`models:/${NAME}@worst`, 'was not found'],
        ['models:/nobody/latest', 'was not found'],
        [`models:/${NAME}/Staging`, 'no Staging version'],
        [`models:/${NAME}`, 'Write models:/NAME/VERSION'],
        [`runs:/${(await remote('plain')).info.run_id}/model`, '--log-model'],
        ["models:/team's model/1", 'not a Parlance model'],
      ]) {
        await expect(readModel(uri), uri).rejects.toThrow(
          expect.objectContaining({ name: InputError.name, message: expect.stringContaining(message) }),
        );
      }
    });

    test('gives the same log ratio from the CLI, TypeScript, HTTP and pyfunc', async () => {
      setEnv({ PARLANCE_CACHE: cache });
      const uri = `models:/${NAME}/1`;
      const paths = ['left.txt', 'right.txt'].map((name) => join(FIXTURES, name));
      const [left, right] = paths.map((path) => readFileSync(path, 'utf8'));
      const model = await loadModel(uri, { threads: 1 });
      const { llr } = await model
        .compare(left.trim().split('\n'), right.trim().split('\n'))
        .finally(() => model.dispose());
      expect(Math.abs(llr)).toBeGreaterThan(0.001);

      const fromCli = await cliJson(['verify', `--model=${uri}`, '--threads=1', ...paths], cli());

      const serve = ['serve', `--model=${uri}`, '--port=0', '--threads=1', '--workers=1'];
      const { child, result } = startCli(serve, cli());
      onTestFinished(() => void child.kill());
      const [url] = /http\S+/.exec(await Promise.race([once(child.stdout, 'data'), result]));
      const request = { method: 'POST', headers: { 'content-type': 'application/json' } };
      const answer = await fetch(`${url}/compare`, { ...request, body: JSON.stringify({ left, right }) });

      const script = `
import sys, mlflow, pandas as pd
model = mlflow.pyfunc.load_model(sys.argv[1], model_config={"threads": 1})
pairs = pd.DataFrame({"left": sys.argv[2], "right": sys.argv[3], "prior": [None, 0.01]})
answers = model.predict(pairs)
assert list(answers) == model.metadata.get_output_schema().input_names()
print(answers.to_json(orient="records", double_precision=15))`;
      const env = {
        ...process.env,
        MLFLOW_DISABLE_TELEMETRY: 'true',
        ...PYTHON_CLIENT_ENV,
      };
      const { stdout } = await promisify(execFile)(PYTHON, ['-c', script, uri, left, right], { env });
      const rows = JSON.parse(stdout);

      expect([fromCli, await answer.json(), ...rows].map((each) => each.llr)).toEqual(
        Array(4).fill(expect.closeTo(llr, 9)),
      );
      expect(rows[1].probability).toBeCloseTo(1 / (1 + 99 * Math.exp(-llr)), 9);
    });

    test("gets an evaluation's figures and report, whether it is named by folder or by URI", async () => {
      const evaluation = { metrics: { 'base/auc': 0.75 }, files: { 'report.html': '<p>é</p>' } };
      const onWarning = vi.fn();
      await logEvaluation(join(root, 'first/model'), { name: 'other', ...evaluation }, { onWarning });
      setEnv({ PARLANCE_CACHE: cache });
      const { levels } = await cliJson(
        ['evaluate', `--model=models:/${NAME}/1`, `--corpus=${FIXTURES}/calls.arrow`, '--resamples=10'],
        cli(),
      );
      expect(
        await logEvaluation(join(FIXTURES, 'models/fusion'), { name: 'x', ...evaluation }),
      ).toBeUndefined();
      expect(onWarning.mock.calls).toEqual([]);
      const { info, metrics, files } = await remote('first');
      expect(info.status).toBe('FINISHED');
      expect(metrics).toMatchObject({ 'test/base/auc': levels[0].auc, 'other/base/auc': 0.75 });
      for (const name of ['test', 'other'])
        expect(await files(`evaluations/${name}`)).toEqual([`evaluations/${name}/report.html`]);
    });
  });

  test('that keeps files on a shared disk gets the model there, and registers it', async () => {
    const store = join(root, 'shared disk');
    const workspace = { name: 'disk', default_artifact_root: pathToFileURL(store).href };
    await server.api('workspaces', workspace, { version: '3.0' });
    setEnv({ PARLANCE_CACHE: cache, MLFLOW_WORKSPACE: 'disk' });
    const onWarning = vi.fn();
    await register('on-disk', 'tfidf', 'shared', { onWarning });
    expect(onWarning.mock.calls).toEqual([]);
    expect(readdirSync(store, { recursive: true })).toContainEqual(expect.stringMatching(/model.MLmodel$/));
    expect(await readModel('models:/shared/1')).toEqual(await released('tfidf'));
  });

  test('keeps runs and models in the workspace that is named', async () => {
    await server.api('workspaces', { name: 'speech' }, { version: '3.0' });
    setEnv({ PARLANCE_CACHE: cache, MLFLOW_WORKSPACE: 'speech' });
    await register('in-workspace', 'tfidf', 'private');
    const namesIn = async (workspace) =>
      (await server.api('registered-models/search', undefined, { workspace })).registered_models.map(
        ({ name }) => name,
      );
    expect(await namesIn('speech')).toEqual(['private']);
    expect(await namesIn('default')).not.toContain('private');
    expect(await readModel('models:/private/1')).toEqual(await released('tfidf'));
  });

  test('that does not list the host name is quoted, with the flag that mends it', async () => {
    const settings = mlflowSettings({ MLFLOW_TRACKING_URI: server.uri.replace('127.0.0.1', 'localhost') });
    await expect(syncRuns([join(root, 'plain')], settings)).rejects.toThrow(
      /403\. It said: "Invalid Host header.*--allowed-hosts localhost:\d+, or use a name that it lists\.$/,
    );
  });

  test('continues the same run after a resume on other threads', async () => {
    const folder = join(root, 'resumed');
    const first = await openRun(folder, given);
    for (const step of [1, 2]) first.logMetrics(step, { loss: step });
    await first.fail(new Error('out of memory'));
    expect(await remote('resumed')).toMatchObject({
      info: { status: 'FAILED' },
      tags: { 'parlance.error': 'out of memory' },
    });
    const second = await openRun(folder, { ...given, environment: { threads: 2 }, resume: true });
    for (const step of [2, 3]) second.logMetrics(step, { loss: step });
    await second.finish({});
    const { info, tags, history } = await remote('resumed');
    expect([info.status, tags['parlance.threads'], tags['parlance.error']]).toEqual([
      'FINISHED',
      '2',
      undefined,
    ]);
    expect(await history('loss')).toEqual([
      [1, 1],
      [2, 2],
      [3, 3],
    ]);
  });

  test('leaves a run that was deleted there deleted', async () => {
    const run = await openRun(join(root, 'deleted'), given);
    await run.finish({});
    await server.api('runs/delete', { run_id: (await remote('deleted')).info.run_id });
    expect(await runCli(['runs', 'sync', run.folder], cli())).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('deleted in MLflow'),
    });
  });

  test('stopped in mid-run and started again, has every point once after a sync, and a sweep as a parent', async () => {
    const outage = join(root, 'outage');
    const onWarning = vi.fn();
    const run = await openRun(join(outage, 'interrupted'), { ...given, onWarning });
    for (const step of range(10)) run.logMetrics(step, { loss: step });
    const hasTen = async () => expect(await (await remote('interrupted')).history('loss')).toHaveLength(10);
    await vi.waitFor(hasTen, { timeout: 120_000, interval: 500 });
    await server.stop();
    for (const step of range(20).slice(10)) run.logMetrics(step, { loss: step });
    await run.finish({});
    expect(onWarning.mock.calls).toEqual([[expect.stringContaining('Cannot reach MLflow')]]);

    setEnv({ PARLANCE_CACHE: cache });
    expect(await readModel('models:/voices é/1', { onWarning })).toEqual(await released('fusion'));
    expect(onWarning).toHaveBeenLastCalledWith(expect.stringContaining('is used again'));

    const sweep = join(outage, 'offline-sweep');
    await logReport(sweep, {
      kind: 'sweep',
      settings: { grid: { a: [1, 2] } },
      status: 'finished',
      summary: { best: 2 },
    });
    await (await openRun(join(sweep, 'trials/child'), given)).finish({});
    expect(await runCli(['runs', 'sync', outage], cli())).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Cannot reach'),
    });

    await server.start();
    await cliJson(['runs', 'sync', outage], cli());
    expect(await cliJson(['runs', 'sync', outage], cli())).toMatchObject(
      Array(3).fill({ points: 0, files: 0 }),
    );
    await cliJson(['runs', 'sync', outage, '--force'], cli());
    const { info, history } = await remote('interrupted');
    expect(info.status).toBe('FINISHED');
    expect(await history('loss')).toEqual(range(20).map((step) => [step, step]));
    const parent = await remote('offline-sweep');
    expect(parent).toMatchObject({ params: { 'grid.a': '[1,2]' }, metrics: { 'final/best': 2 } });
    expect((await remote('child')).tags['mlflow.parentRunId']).toBe(parent.info.run_id);
  });
});
