// The MLP head's training step on sparse vectors. Its weights, gradients and moments stay in the kernels' memory.
import { InputError, sigmoid, softplus, sum } from '@parlance/core';
import { ADAM_CONSTANTS, type AdamConstant, BLOCK_COLUMNS, compileKernels } from '../algebra/kernels.js';
import { rowVisitor } from '../algebra/products.js';
import type { AdamSettings, MlpExample, MlpParameters, MlpTrainer } from './mlp.js';

/** Four copies of the weights must fit in WebAssembly's 4 GB. */
const MOST_WEIGHTS = 2e8;

export function sparseTrainer(initial: MlpParameters, penalty: number, adam: AdamSettings): MlpTrainer {
  const units = initial.output.length;
  const dimension = initial.left.length / units;
  const width = Math.ceil(units / BLOCK_COLUMNS) * BLOCK_COLUMNS;
  // Rows of `width` numbers. The biases come last, because the penalty spares them.
  const matrix = dimension * width;
  const at = {
    left: 0,
    right: matrix,
    output: 2 * matrix,
    hiddenBias: 2 * matrix + width,
    outputBias: 2 * matrix + 2 * width,
  };
  const size = at.outputBias + width;
  if (size > MOST_WEIGHTS) {
    throw new InputError(
      `A head of ${units} units on vectors of ${dimension} numbers is too large. Use fewer units.`,
    );
  }
  const [gradientsAt, firstAt, secondAt, hiddenAt] = [size, 2 * size, 3 * size, 4 * size];
  const constantsAt = hiddenAt + width;
  const kernels = compileKernels();
  const { floats, visit } = rowVisitor(kernels, constantsAt + 4 * ADAM_CONSTANTS.length, dimension, width);
  const [gradients, hidden] = [floats.subarray(gradientsAt), floats.subarray(hiddenAt, constantsAt)];

  const names = Object.keys(at) as (keyof MlpParameters)[];
  const placeOf = (name: keyof MlpParameters, index: number): number =>
    at[name] + Math.floor(index / units) * width + (index % units);
  for (const name of names) initial[name].forEach((value, index) => (floats[placeOf(name, index)] = value));

  /** Adds one example's share of the gradients, and returns that of the loss. */
  const learn = ({ left, right, same }: MlpExample, share: number): number => {
    hidden.set(floats.subarray(at.hiddenBias, at.hiddenBias + width));
    visit('gather', left, at.left, hiddenAt);
    visit('gather', right, at.right, hiddenAt);
    let logit = floats[at.outputBias];
    for (let unit = 0; unit < units; unit++) logit += Math.max(hidden[unit], 0) * floats[at.output + unit];
    const error = (sigmoid(logit) - Number(same)) * share;
    // A smaller error changes nothing, and would fill the products with slow subnormal numbers.
    if (Math.abs(error) > 1e-17) {
      gradients[at.outputBias] += error;
      for (let unit = 0; unit < units; unit++) {
        gradients[at.output + unit] += error * Math.max(hidden[unit], 0);
        hidden[unit] = hidden[unit] > 0 ? error * floats[at.output + unit] : 0;
        gradients[at.hiddenBias + unit] += hidden[unit];
      }
      visit('scatter', left, gradientsAt + at.left, hiddenAt);
      visit('scatter', right, gradientsAt + at.right, hiddenAt);
    }
    return softplus(same ? -logit : logit) * share;
  };

  let steps = 0;
  /** Steps the weights from `start` to `end`, and returns their part of the penalty. */
  const update = (start: number, end: number, decay: number): number => {
    const constants: Record<AdamConstant, number> = {
      ...adam,
      decay,
      rate: adam.rateAt(steps),
      firstShare: 1 - adam.firstDecay,
      secondShare: 1 - adam.secondDecay,
      squares: 0,
    };
    const lanes = (name: AdamConstant): Float32Array =>
      floats.subarray(constantsAt + 4 * ADAM_CONSTANTS.indexOf(name)).subarray(0, 4);
    for (const name of ADAM_CONSTANTS) lanes(name).fill(constants[name]);
    const [gradient, first, second] = [gradientsAt, firstAt, secondAt].map((offset) => 4 * (offset + start));
    kernels.adam(4 * start, 4 * end, gradient, first, second, 4 * constantsAt);
    return (decay * sum(lanes('squares'))) / 2;
  };

  return {
    step(batch) {
      const loss = sum(batch.map((example) => learn(example, 1 / batch.length)));
      steps++;
      return loss + update(0, at.hiddenBias, penalty / batch.length) + update(at.hiddenBias, size, 0);
    },
    parameters: () =>
      Object.fromEntries(
        names.map((name) => [name, initial[name].map((_, index) => floats[placeOf(name, index)])]),
      ) as MlpParameters,
  };
}
