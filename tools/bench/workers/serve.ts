// Parlance's side of a contest. Usage: serve.ts JOB.json PRECISION
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Job, Precision, Worker } from '../job.js';

const job = JSON.parse(readFileSync(process.argv[2], 'utf8')) as Job;
const module = job.work === 'luar' || job.work === 'adhominem' ? 'training' : job.work;
const { start } = (await import(`./${module}.js`)) as {
  start: (job: Job, precision: Precision) => Promise<Worker>;
};
const worker = await start(job, process.argv[3] as Precision);

const answers: Record<string, (batch: number) => unknown> = {
  run: async (batch) => {
    const begun = performance.now();
    await worker.run(batch);
    return (performance.now() - begun) / 1000;
  },
  peak: () => process.resourceUsage().maxRSS * 1024,
  results: () => worker.results(),
  products: () => worker.products?.() ?? null,
};

for await (const line of createInterface({ input: process.stdin })) {
  const [request, batch] = JSON.parse(line) as [string, number];
  console.log(JSON.stringify(await answers[request](batch)));
}
