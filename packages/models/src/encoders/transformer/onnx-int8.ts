// A dense layer in 8-bit integers: weights are rounded once for each column, and activations on each call.
import type { OnnxGraph, TensorData } from '@parlance/engine';

/** Seven bits: without VNNI, x64 adds pairs of products in 16 bits, and full-range weights would overflow them. */
const LARGEST_WEIGHT = 63;

export function addQuantisedDense(graph: OnnxGraph, x: string, kernel: TensorData, bias: TensorData): string {
  const { shape, values } = kernel;
  const [rows, columns] = shape;
  const steps = new Float32Array(columns).fill(1e-20);
  const rounded = new Int8Array(values.length);
  for (let row = 0, index = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, index++) {
      steps[column] = Math.max(steps[column], Math.abs(values[index]) / LARGEST_WEIGHT);
    }
  }
  for (let row = 0, index = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, index++)
      rounded[index] = Math.round(values[index] / steps[column]);
  }
  return graph.op('com.microsoft.DynamicQuantizeMatMul', [
    x,
    graph.constant({ shape, values: rounded }),
    graph.constant({ shape: [columns], values: steps }),
    '',
    graph.constant(bias),
  ]);
}
