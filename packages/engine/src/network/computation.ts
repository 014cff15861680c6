// A forward function with named inputs and outputs: what either backend is given.
import type { OnnxPort } from '../onnx/graph.js';
import type { NetworkDropout, NetworkOps, Value } from './ops.js';

export type Values = Record<string, Value>;

/** What a forward function works with. */
export interface Pass {
  ops: NetworkOps;
  weights: Values;
  inputs: Values;
  dropout: NetworkDropout;
}

export interface Port extends Pick<OnnxPort, 'type' | 'shape'> {
  /** Its name in an ONNX file, if that is not its key. */
  name?: string;
  description?: string;
}

/** An output that is a function is worked out only where it is wanted. */
export type Outputs = Record<string, Value | (() => Value)>;

export interface Computation {
  name: string;
  inputs: Record<string, Port>;
  /** All are float32. */
  outputs: Record<string, Omit<Port, 'type'>>;
  forward(pass: Pass): Outputs;
}

export function outputOf(outputs: Outputs, name: string): Value {
  const output = outputs[name] as Outputs[string] | undefined;
  if (!output) throw new Error(`The forward function gives no "${name}".`);
  return typeof output === 'function' ? output() : output;
}
