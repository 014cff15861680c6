// The MLmodel file, by which `mlflow.pyfunc.load_model` opens a model folder through the Python package.
import { join } from 'node:path';
import { PARLANCE_VERSION, writeSettingsFile } from '@parlance/core';

const INPUTS = [
  { name: 'left', type: 'string', required: true },
  { name: 'right', type: 'string', required: true },
  { name: 'prior', type: 'double', required: false },
  { name: 'threshold', type: 'double', required: false },
];
const OUTPUTS = [
  { name: 'decision', type: 'string', required: true },
  { name: 'score', type: 'double', required: true },
  { name: 'llr', type: 'double', required: true },
  { name: 'probability', type: 'double', required: true },
  { name: 'warnings', type: 'array', items: { type: 'string' }, required: true },
];
const PARAMS = [{ name: 'trimmed', type: 'boolean', default: false, shape: null }];

/** It names no requirements: MLflow would look for them on PyPI, where this package is not published. */
export async function writeFlavour(modelFolder: string, run: { id: string; path: string }): Promise<void> {
  await writeSettingsFile(join(modelFolder, 'MLmodel'), {
    artifact_path: run.path,
    run_id: run.id,
    flavors: {
      parlance: { parlance_version: PARLANCE_VERSION },
      // MLflow lets `model_config` set only the keys that are listed here.
      python_function: { loader_module: 'parlance.mlflow', config: { plugins: [], threads: null } },
    },
    signature: {
      inputs: JSON.stringify(INPUTS),
      outputs: JSON.stringify(OUTPUTS),
      params: JSON.stringify(PARAMS),
    },
  });
}
