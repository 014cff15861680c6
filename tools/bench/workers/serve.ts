// Parlance's side of a contest. Usage: serve.ts JOB.json SIDE PRECISION
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Timing } from '../contest.js';
import { type Job, type Precision, type Worker, clockOf } from '../job.js';

const job = JSON.parse(readFileSync(process.argv[2], 'utf8')) as Job;
const module = job.work === 'luar' || job.work === 'adhominem' ? 'training' : job.work;
const { start } = (await import(`./${module}.js`)) as {
  start: (job: Job, precision: Precision) => Promise<Worker>;
};
const worker = await start(job, process.argv[4] as Precision);

const now = clockOf(job);

async function secondsOf(work: () => unknown): Promise<number> {
  const begun = now();
  await work();
  return now() - begun;
}

const answers: Record<string, (batch: number) => unknown> = {
  run: async (batch): Promise<Timing> => {
    const compiled = worker.compilations?.();
    const preparing = await secondsOf(() => worker.prepare?.(batch));
    const first = await secondsOf(() => worker.run(batch));
    const running = worker.compilations?.() === compiled ? first : await secondsOf(() => worker.run(batch));
    return { seconds: preparing + running, compiling: Math.max(first - running, 0) };
  },
  peak: () => process.resourceUsage().maxRSS * 1024,
  results: () => worker.results(),
  products: () => worker.products?.() ?? null,
};

for await (const line of createInterface({ input: process.stdin })) {
  const [request, batch] = JSON.parse(line) as [string, number];
  console.log(JSON.stringify(await answers[request](batch)));
}
