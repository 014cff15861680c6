// Runs a Node script to its end, and says what it used.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../packages/cli/bin/parlance.js', import.meta.url));

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  peakBytes: number;
  stdout: string;
}

export function measure(args: readonly string[], cwd?: string): Usage {
  const reporter = new URL('report-usage.js', import.meta.url).href;
  const start = performance.now();
  const { status, output } = spawnSync(process.execPath, ['--import', reporter, ...args], {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${args.join(' ')} failed:\n${output[2]}`);
  const usage = JSON.parse(output[3]!) as NodeJS.ResourceUsage;
  const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { seconds, cpuSeconds, peakBytes: usage.maxRSS * 1024, stdout: output[1]! };
}
