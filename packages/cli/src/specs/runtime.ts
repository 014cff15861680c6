import type { CommandSpec } from '../command.js';
import { common } from './common.js';

export const setupSpec = {
  name: 'setup',
  summary: 'Install TensorFlow and ONNX Runtime (commands that need them do so on first use)',
  positionals: {},
  options: { device: { ...common.device, describe: 'Which builds to install' } },
  examples: [
    ['parlance setup', 'Install the CPU builds'],
    ['parlance setup --device gpu', 'Install the CUDA builds and their libraries'],
  ],
} as const satisfies CommandSpec;

export const runtimeCommands: CommandSpec[] = [setupSpec];
