// Values from PyTorch and SciPy, in float64. The scripts in tools/reference write them.
import { readFileSync } from 'node:fs';

export function fixture(name: string) {
  const text = readFileSync(new URL(`../fixtures/${name}.json`, import.meta.url), 'utf8');
  return JSON.parse(text, (key, value) => (key === 'values' ? Float32Array.from(value) : value));
}
