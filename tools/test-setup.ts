// Tests run the real CLI, so build it first.
import { execFileSync } from 'node:child_process';

export default function setup(): void {
  execFileSync(process.execPath, ['tools/build.js', '--no-types'], { stdio: 'inherit' });
}
