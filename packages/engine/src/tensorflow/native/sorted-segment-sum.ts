// UnsortedSegmentSum without a scatter, for XLA: sort the rows by segment, keep a running total, and take its
// difference across each segment. The total is in float64, so that the differences lose nothing that float32 holds.
import type { NativeTensor } from './attributes.js';
import type { Binding } from './binding.js';
import { nativeOps } from './native-ops.js';

/** Call it while tracing. As in TensorFlow's op, rows of a negative segment are left out. */
export function sortedSegmentSum(
  binding: Binding,
  values: NativeTensor,
  segments: NativeTensor,
  count: number,
): NativeTensor {
  const made = new Set<number>();
  const { op, multiple, cast, ints } = nativeOps(binding, made);
  const reshape = (x: NativeTensor, shape: number[]): NativeTensor => op('Reshape', [x, ints(shape)]);
  const rowsOf = (x: NativeTensor, rows: NativeTensor): NativeTensor => op('GatherV2', [x, rows, ints(0)]);
  const rowCount = segments.shape.reduce((product, size) => product * size, 1);
  const rowShape = values.shape.slice(segments.shape.length);

  // TopKV2 sorts from the largest down.
  const negated = op('Neg', [reshape(segments, [rowCount])]);
  const [falling, order] = multiple('TopKV2', 2, [negated, ints(rowCount)]);
  const sorted = cast(rowsOf(reshape(values, [rowCount, -1]), order), 'float64');
  const totals = op('Cumsum', [op('Pad', [sorted, reshape(ints([1, 0, 0, 0]), [2, 2])]), ints(0)]); // [rows + 1, width]
  const names = reshape(op('Range', [ints(0), ints(count + 1), ints(1)]), [1, count + 1]);
  const starts = reshape(op('LowerBound', [reshape(op('Neg', [falling]), [1, rowCount]), names]), [
    count + 1,
  ]);
  const totalAt = (first: number): NativeTensor =>
    rowsOf(totals, op('Slice', [starts, ints([first]), ints([count])]));
  const sums = op('Cast', [op('Sub', [totalAt(1), totalAt(0)])], { DstT: { type: 'float32' } });
  const result = reshape(sums, [count, ...rowShape]);
  for (const id of made) binding.deleteTensor(id);
  return result;
}
