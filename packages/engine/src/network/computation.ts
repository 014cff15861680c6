// A forward function with named inputs and outputs: what either backend is given.
import type { NetworkDropout, NetworkOps, Size, Value } from './ops.js';

export type Values = Record<string, Value>;

/** What a forward function works with. */
export interface Pass {
  ops: NetworkOps;
  weights: Values;
  inputs: Values;
  dropout: NetworkDropout;
}

/** The type and shape of an input. A name in the shape stands for a size that varies. */
export interface Port {
  type: 'float32' | 'int32';
  shape: Size[];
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
