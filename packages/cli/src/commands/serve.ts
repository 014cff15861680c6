// parlance serve
import { readFile } from 'node:fs/promises';
import type { TaskOptions } from '@parlance/core';
import { startService } from '@parlance/recognition';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { pluginOptionsOf } from '../inference.js';
import type { serveSpec } from '../specs/people.js';

/** Returns once the service listens. The open port then keeps the process alive, until a signal closes it. */
export async function run(args: ArgumentsOf<typeof serveSpec>, task: TaskOptions): Promise<CommandResult> {
  const { model, gallery, host, workers, device, precision, threads, 'token-file': tokenFile } = args;
  const service = await startService({
    ...task,
    model,
    modelOptions: { device, precision, threads, ...pluginOptionsOf(args) },
    gallery,
    host,
    port: args.port,
    token: tokenFile ? (await readFile(tokenFile, 'utf8')).trim() : process.env.PARLANCE_TOKEN || undefined,
    workers,
    maxBytes: args['max-bytes'],
    maxQueue: args['max-queue'],
  });
  const stop = (): void => {
    if (args['stop-with-stdin']) process.stdin.destroy();
    void service.close();
  };
  if (task.signal?.aborted) stop();
  task.signal?.addEventListener('abort', stop);
  if (args['stop-with-stdin']) process.stdin.on('end', stop).resume();
  const { url, port } = service;
  return { json: { url, port }, text: `Listening on ${url}` };
}
