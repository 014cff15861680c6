import type { CommandSpec } from '../command.js';
import { common } from './common.js';

export const setupSpec = {
  name: 'setup',
  summary: 'Install TensorFlow and ONNX Runtime (commands that need them do so on first use)',
  positionals: {},
  options: {
    device: { ...common.device, describe: 'Which builds to install' },
    'skip-check': {
      type: 'boolean',
      default: false,
      describe: 'Install the CUDA builds even if this machine has no usable GPU',
    },
  },
  examples: [
    ['parlance setup', 'Install the CPU builds'],
    ['parlance setup --device gpu', 'Install the CUDA builds and their libraries'],
    ['parlance setup --device gpu --skip-check', "The same on a cluster's login node"],
  ],
} as const satisfies CommandSpec;

export const doctorSpec = {
  name: 'doctor',
  summary: 'Show versions, device and threads, try the runtimes, and say what is missing',
  positionals: {},
  options: { device: { ...common.device, describe: 'The device that must work' }, threads: common.threads },
  examples: [['parlance doctor --device gpu', 'Exit with 1 unless training can run on the GPU']],
} as const satisfies CommandSpec;

export const demoSpec = {
  name: 'demo',
  summary: 'Train a small model on the State of the Union addresses, and test it on unseen presidents',
  positionals: {},
  options: {
    out: { type: 'string', default: 'parlance-demo', describe: 'Folder for the corpus and the run' },
    epochs: { type: 'number', describe: 'Epochs to train, in place of the usual number' },
    force: { ...common.force, describe: 'Train again, instead of continuing or reusing the run in --out' },
    device: common.device,
    threads: common.threads,
  },
  examples: [['parlance demo --epochs 2 --force', 'A quicker, rougher run']],
} as const satisfies CommandSpec;

export const runtimeCommands: CommandSpec[] = [setupSpec, doctorSpec, demoSpec];
