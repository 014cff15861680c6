// Writes a computation and its weights as an ONNX graph.
import { OnnxGraph } from './graph.js';
import type { Weights } from '../tensor-data.js';
import { type Computation, outputOf } from '../network/computation.js';
import { type DenseWriter, type OnnxValue, createOnnxOps } from './ops.js';
import { clash, describeShape } from './shapes.js';
import { NO_DROPOUT } from '../network/ops.js';

/** Without `writeDense`, the graph has standard operators only. */
export function toOnnx(computation: Computation, weights: Weights, writeDense?: DenseWriter): OnnxGraph {
  const graph = new OnnxGraph(computation.name);
  const ops = createOnnxOps(graph, writeDense);
  const inputs = Object.entries(computation.inputs).map(
    ([key, { name = key, type, shape, description = '' }]): [string, OnnxValue] => [
      key,
      ops.adopt(graph.input({ name, type, shape, description }), shape, type),
    ],
  );
  const stored = Object.entries(weights).map(([weight, data]): [string, OnnxValue] => {
    let id: string | undefined;
    return [
      weight,
      {
        weight,
        shape: data.shape,
        type: 'float32',
        // A weight enters the graph when a node first reads it, so unused ones take no room.
        get id() {
          return (id ??= graph.constant(data));
        },
      },
    ];
  });
  const outputs = computation.forward({
    ops,
    inputs: Object.fromEntries(inputs),
    weights: Object.fromEntries(stored),
    dropout: NO_DROPOUT,
  });
  for (const [key, { name = key, shape, description = '' }] of Object.entries(computation.outputs)) {
    const value = outputOf(outputs, key) as OnnxValue;
    if (value.shape.length !== shape.length || shape.some((size, axis) => clash(size, value.shape[axis]))) {
      throw new Error(`"${key}" has the shape ${describeShape(value.shape)}, not ${describeShape(shape)}.`);
    }
    graph.output(value.id, { name, type: 'float32', shape, description });
  }
  return graph;
}
