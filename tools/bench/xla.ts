// `npm run bench:xla`: writes LUAR's training step as an XLA program with its inputs, and replays it through JAX.
// The folder is all that bench/replay.py needs, so a machine with a GPU can run it without Node or TensorFlow.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { copyFile, cp, mkdir, readFile, readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ParlanceError, refuseOverwrite, writeJsonAtomic } from '@parlance/core';
import { DEVICES, type Engine, PRECISIONS } from '@parlance/engine';
import yargs from 'yargs';
import { hideBin } from 'yargs/helpers';
import { Trainer } from '../../packages/train/src/neural/trainer.js';
import type { Job } from './job.js';
import { countOption, luarOptions, runScript, sharedOptions } from './script.js';
import { assembleJob } from './workers/training.js';
import { corpusFile, episodeBatches, modelFolder } from './workloads.js';

const args = await yargs(hideBin(process.argv))
  .scriptName('npm run bench:xla --')
  .options({
    out: { type: 'string', describe: 'Keep the programs in this folder' },
    replay: { type: 'boolean', default: true, describe: 'Replay them here' },
    peer: { type: 'boolean', default: true, describe: 'Run the PyTorch peer beside them' },
    device: { choices: DEVICES, default: 'cpu' as const, describe: 'Where to replay' },
    precision: { choices: PRECISIONS, default: 'float32' as const },
    repeats: countOption(5, 'Timed steps'),
    ...sharedOptions,
    ...luarOptions,
  })
  .version(false)
  .strict()
  .parseAsync();

/** Takes one step on the CPU, and keeps the program that XLA was given, its inputs and its loss. */
async function writeProgram(job: Job, name: string, dumps: string, dropout?: number): Promise<void> {
  const {
    engine,
    objective,
    optimiser,
    prepare,
    trainer: unused,
  } = await assembleJob(job, args.precision, 'xla', dropout);
  unused.dispose();
  engine.binding.api.disableTf32(); // As on a card. The program says how precise each product must be.
  let isTraced = false;
  let inputs: { shape: number[]; dtype: string }[] | undefined;
  // The first call after tracing is the step itself.
  const native: Engine['native'] = (tensors, run) => {
    if (isTraced && !inputs) {
      inputs = tensors.map(({ shape, dtype }) => ({ shape, dtype }));
      const arrays = tensors.map((tensor) => tensor.dataSync());
      const bytes = arrays.map(
        ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength),
      );
      writeFileSync(join(job.folder, `${name}.inputs`), Buffer.concat(bytes));
    }
    return engine.native(tensors, run);
  };
  const trainer = new Trainer({ ...engine, native }, objective, optimiser, {
    mode: 'xla',
    onTrace: () => (isTraced = true),
  });
  const before = await readdir(dumps);
  const { loss } = await trainer.step(prepare(0), { step: 1, rate: optimiser.learningRate, seed: 1 });
  trainer.dispose();
  const programs = (await readdir(dumps)).filter(
    (file) => file.endsWith('before_optimizations.hlo.pb') && !before.includes(file),
  );
  if (programs.length !== 1) throw new ParlanceError(`The step is ${programs.length} XLA programs, not one.`);
  await copyFile(join(dumps, programs[0]), join(job.folder, `${name}.hlo.pb`));
  const flags = await flagsOf(
    join(dumps, programs[0].replace('before_optimizations.hlo.pb', 'debug_options')),
  );
  await writeJsonAtomic(join(job.folder, `${name}.json`), { precision: args.precision, loss, inputs, flags });
}

/** The options that TensorFlow compiled with, where they are not XLA's defaults. */
async function flagsOf(path: string): Promise<string[]> {
  const options = (await readFile(path, 'utf8')).matchAll(/^(xla_(?!dump)\w+): (\w+)$/gm);
  return [...options].map(([, name, value]) => `--${name}=${value}`);
}

await runScript(async (scratch) => {
  const [folder, dumps] = [resolve(args.out ?? join(scratch, 'out')), join(scratch, 'dumps')];
  refuseOverwrite(folder, false);
  await Promise.all([folder, dumps].map((path) => mkdir(path, { recursive: true })));
  process.env.XLA_FLAGS = `--xla_dump_to=${dumps} --xla_dump_hlo_as_proto`;
  const corpus = await corpusFile(args.corpus, scratch);
  const model = await modelFolder(args.backbone);
  const batches = await episodeBatches(corpus, 1, args.speakers);
  const job: Job = {
    work: 'luar',
    device: 'cpu',
    threads: args.threads,
    folder,
    corpus,
    model,
    batches,
    tokens: args.tokens,
  };
  console.error('Compiling the step, with dropout and without');
  await writeProgram(job, 'step', dumps);
  await writeProgram(job, 'no-dropout', dumps, 0);
  await cp(model, join(folder, 'backbone'), { recursive: true, dereference: true });
  await writeJsonAtomic(join(folder, 'job.json'), job);
  if (!args.replay) return;
  const options = [
    '--device',
    args.device,
    '--repeats',
    String(args.repeats),
    ...(args.peer ? [] : ['--no-peer']),
  ];
  const env = { ...process.env, XLA_FLAGS: undefined };
  const cwd = fileURLToPath(new URL('..', import.meta.url));
  const { status } = spawnSync(args.python, ['-m', 'bench.replay', folder, ...options], {
    cwd,
    env,
    stdio: 'inherit',
  });
  if (status !== 0)
    throw new ParlanceError('The replay failed. It needs a Python with tools/requirements-peers.txt.');
});
