// Lets a forward function say that the rows of its inputs are independent, so that each core can take its own.
import type { Values } from './computation.js';
import type { Value } from './ops.js';

/**
 * Gives the results of `run` for one or more slices of the first axis of `rows`. Every dropout mask in `run` must have
 * keys, and is then the same however the rows are sliced.
 */
export type InLanes = (rows: Values, run: (slice: Values) => Value) => Value[];
