// `npm run bench:workers`: times the steps of one run with one worker and with several, each on one thread.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import type { Progress } from '@parlance/core';
import { openCorpus } from '@parlance/data';
import { DEVICES } from '@parlance/engine';
import { loadRecipe, train } from '@parlance/train';
import yargs from 'yargs';
import { hideBin } from 'yargs/helpers';
import { median } from './rows.js';
import { countOption, luarOptions, runScript, sharedOptions } from './script.js';
import { corpusFile } from './workloads.js';

/** The first steps meet new shapes and compile them, so they are not timed. */
const STEPS = { luar: { untimed: 14, timed: 13 }, adhominem: { untimed: 10, timed: 15 } };
const RECIPES = Object.keys(STEPS) as (keyof typeof STEPS)[];

const args = await yargs(hideBin(process.argv))
  .scriptName('npm run bench:workers --')
  .options({
    only: { choices: RECIPES, array: true, default: RECIPES },
    workers: countOption(2, 'Workers to compare with one'),
    corpus: sharedOptions.corpus,
    device: { choices: DEVICES, default: 'cpu' as const },
    backbone: luarOptions.backbone,
    speakers: countOption(16, 'Speakers in a LUAR batch'),
    out: { type: 'string', hidden: true, describe: 'Be a worker of the run in this folder' },
  })
  .version(false)
  .strict()
  .parseAsync();

interface Step {
  seconds: number;
  /** On the loopback interface, in all directions. */
  bytes: number;
}

const thisScript = [process.execPath, ...process.execArgv, process.argv[1]];
const loopbackBytes = (): number => Number(/\blo:\s*(\d+)/.exec(readFileSync('/proc/net/dev', 'utf8'))![1]);

/** The first worker prints its steps as lines of JSON, and stops the run after the last. */
async function work(out: string): Promise<void> {
  const [name] = args.only;
  const { untimed, timed } = STEPS[name];
  const luar = {
    'encoder.backbone': args.backbone,
    'encoder.episodeSize': 'fixed',
    'sampler.speakers': args.speakers,
    // One chunk, or the workers' smaller shares would also be spared gradient caching's second pass.
    'training.chunkSize': 2 * args.speakers,
  };
  const set = {
    'training.precision': 'float32',
    'training.evaluateEvery': 1000,
    ...(name === 'luar' && luar),
  };
  const enough = new AbortController();
  let last: Step | undefined;
  const onProgress = ({ task, done }: Progress): void => {
    if (task !== 'training') return;
    const now = { seconds: performance.now() / 1000, bytes: loopbackBytes() };
    if (last)
      console.log(JSON.stringify({ seconds: now.seconds - last.seconds, bytes: now.bytes - last.bytes }));
    if (done >= untimed) last = now;
    if (done >= untimed + timed) enough.abort();
  };
  const corpus = await openCorpus(args.corpus!);
  await train(await loadRecipe(name, { set }), {
    ...{ corpus, out, device: args.device, threads: 1, signal: enough.signal, onProgress },
    ...{ workers: args.workers, workerCommand: [...thisScript, ...process.argv.slice(2)] },
  }).catch((error: unknown) => {
    if (!enough.signal.aborted) throw error;
  });
  await corpus.close();
}

async function compare(folder: string): Promise<void> {
  const corpus = await corpusFile(args.corpus, folder);
  const stepsOf = (only: string, workers: number): Step[] => {
    console.error(`${only}: ${workers} ${workers === 1 ? 'worker' : 'workers'}`);
    const { device, backbone, speakers } = args;
    const out = join(folder, `${only}-${workers}`);
    const options = Object.entries({ only, workers, corpus, device, backbone, speakers, out });
    const [program, ...words] = [...thisScript, ...options.map(([name, value]) => `--${name}=${value}`)];
    const env = { ...process.env, MLFLOW_TRACKING_URI: undefined };
    const lines = execFileSync(program, words, {
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    return lines
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line) as Step);
  };
  const rows = args.only.map((name) => {
    const [one, several] = [stepsOf(name, 1), stepsOf(name, args.workers)];
    const [alone, together] = [one, several].map((steps) => median(steps.map(({ seconds }) => seconds)));
    const row = {
      speedup: alone / together,
      seconds: { alone, together },
      steps: [one, several].map((steps) => steps.map(({ seconds }) => seconds.toFixed(2)).join(' ')),
      megabytesSentByEach: median(several.map(({ bytes }) => bytes)) / args.workers / 1e6,
    };
    return [name, row];
  });
  const machine = { processor: cpus()[0].model, device: args.device, workers: args.workers };
  console.log(JSON.stringify({ ...Object.fromEntries(rows), machine }, null, 2));
}

await (args.out ? work(args.out) : runScript(compare));
