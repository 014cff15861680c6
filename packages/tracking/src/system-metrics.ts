// Samples the process's use of the machine into system.jsonl, under the names of MLflow's "System metrics" tab.
import { statfsSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { join } from 'node:path';
import { MetricLog } from './metric-log.js';
import { RUN_FILES } from './record.js';

const INTERVAL_MS = 10_000;
const METRICS_PER_SAMPLE = 4;

/** Returns a function that takes a last sample and stops. */
export async function sampleSystem(folder: string): Promise<() => void> {
  const log = await MetricLog.open(join(folder, RUN_FILES.system));
  let previous = { time: performance.now(), cpu: process.cpuUsage() };
  const sample = (): void => {
    const { user, system } = process.cpuUsage(previous.cpu);
    const coresBusy = (user + system) / 1000 / (performance.now() - previous.time);
    previous = { time: performance.now(), cpu: process.cpuUsage() };
    const memory = process.memoryUsage.rss();
    try {
      const disk = statfsSync(folder);
      log.append(Math.ceil(log.count / METRICS_PER_SAMPLE), {
        'system/cpu_utilization_percentage': (100 * coresBusy) / availableParallelism(),
        'system/process_memory_megabytes': memory / 1e6,
        'system/process_memory_percentage': (100 * memory) / totalmem(),
        'system/disk_available_megabytes': (disk.bavail * disk.bsize) / 1e6,
      });
    } catch {
      // On a full disk, training's own next write reports the fault. A timer must not end the process.
    }
  };
  const timer = setInterval(sample, INTERVAL_MS).unref();
  return () => {
    clearInterval(timer);
    sample();
  };
}
