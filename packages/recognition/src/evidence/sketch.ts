// Rough scores, for shortlists among very many voices.
import type { Model } from '@parlance/models';
import { dot } from './maths.js';

/** The scorer's sketch and, last, the part of a score that depends on this voice alone. Empty if it makes none. */
export function sketchOf({ scorer }: Model, prepared: unknown): Float32Array {
  const sketch = scorer.sketch?.(prepared);
  if (!sketch) return new Float32Array();
  return Float32Array.of(...sketch, (scorer.compare(prepared, prepared) - dot(sketch, sketch)) / 2);
}

/** One sketch against a table of them, end to end. The scores are right only up to a constant. */
export function roughScores(sketch: Float32Array, table: Float32Array): Float32Array {
  const query = sketch.with(-1, 1);
  const scores = new Float32Array(table.length / query.length);
  for (let row = 0; row < scores.length; row++) scores[row] = dot(query, table, row * query.length);
  return scores;
}

export function sketchTable(sketches: readonly Float32Array[]): Float32Array {
  const width = sketches[0]?.length ?? 0;
  const table = new Float32Array(sketches.length * width);
  sketches.forEach((sketch, row) => table.set(sketch, row * width));
  return table;
}
