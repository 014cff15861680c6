// parlance setup
import type { TaskOptions } from '@parlance/core';
import { installOnnxRuntime, installTensorFlow, requireGpu } from '@parlance/engine';
import type { ArgumentsOf, CommandResult } from '../command.js';
import type { setupSpec } from '../specs/runtime.js';

export async function run(args: ArgumentsOf<typeof setupSpec>, task: TaskOptions): Promise<CommandResult> {
  const { device } = args;
  if (device === 'gpu' && !args['skip-check']) requireGpu();
  const tensorflow = await installTensorFlow(device, task);
  const { folder: onnxruntime } = await installOnnxRuntime({ ...task, device });
  return {
    json: { device, tensorflow, onnxruntime },
    text: `TensorFlow is at ${tensorflow}\nONNX Runtime is at ${onnxruntime}`,
  };
}
