import { type TaskOptions, refuseOverwrite } from '@parlance/core';
import { exportOnnx, readModel } from '@parlance/models';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { pluginOptionsOf } from '../inference.js';
import type { exportSpec } from '../specs/export.js';

export async function run(args: ArgumentsOf<typeof exportSpec>, task: TaskOptions): Promise<CommandResult> {
  const { model, out, force } = args;
  refuseOverwrite(out, force); // Before a long download.
  const written = await exportOnnx(await readModel(model, task), out, {
    ...task,
    ...pluginOptionsOf(args),
    force,
  });
  const ports = (title: string, list: typeof written.inputs): string[] => [
    title,
    ...list.map(
      ({ name, type, shape, description }) =>
        `  ${name} ${type}[${shape.join(', ')}]${description && `: ${description}`}`,
    ),
  ];
  const lines = [
    `Wrote ${out} (${(written.bytes / 1e6).toFixed(1)} MB).`,
    ...ports('Inputs', written.inputs),
    ...ports('Outputs', written.outputs),
  ];
  return { json: { out, ...written }, text: lines.join('\n') };
}
