// parlance doctor
import { PARLANCE_VERSION } from '@parlance/core';
import { diagnose } from '@parlance/engine';
import type { ArgumentsOf, CommandResult } from '../command.js';
import type { doctorSpec } from '../specs/runtime.js';

const NAMES = {
  tensorflow: 'TensorFlow',
  onnxruntime: 'ONNX Runtime',
  driver: 'GPU driver',
  card: 'GPU card',
  'cuda-libraries': 'CUDA libraries',
};

export async function run({ device, threads }: ArgumentsOf<typeof doctorSpec>): Promise<CommandResult> {
  const found = await diagnose({ device, threads });
  const versions = {
    parlance: PARLANCE_VERSION,
    node: process.versions.node,
    platform: `${process.platform} ${process.arch}`,
  };
  const rows = [
    ['Parlance', `${versions.parlance} on Node ${versions.node}, ${versions.platform}`],
    ['Device', `${device}, threads: ${found.threads}, precision: ${found.precision}`],
    ['Cache', found.cache],
    ...found.checks.map(({ part, status, detail }) => [NAMES[part], `${status}: ${detail}`]),
  ];
  const verdict = `Parlance ${found.ok ? 'can' : 'cannot'} run on the ${device.toUpperCase()}.`;
  return {
    json: { ...versions, ...found },
    text: [...rows.map(([name, value]) => name.padEnd(16) + value), '', verdict].join('\n'),
    exitCode: found.ok ? 0 : 1,
  };
}
