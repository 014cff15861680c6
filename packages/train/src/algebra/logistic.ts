// Weighted logistic regression on a few features, by Newton's method with step halving.
import { range, sigmoid, softplus, sum } from '@parlance/core';
import { Matrix, solve } from 'ml-matrix';

const MAX_STEPS = 100;
const TOLERANCE = 1e-10;

export interface Example {
  features: readonly number[];
  /** Between 0 and 1. */
  target: number;
  weight: number;
}

export interface Linear {
  weights: number[];
  bias: number;
}

export function applyLinear({ weights, bias }: Linear, features: readonly number[]): number {
  return weights.reduce((total, weight, index) => total + weight * features[index], bias);
}

/** Minimises Σ weight × cross-entropy + ½ penalty × ‖weights‖². The bias is not penalised. */
export function fitLogistic(examples: readonly Example[], penalty: number): Linear {
  const size = examples[0].features.length;
  const lossOf = (fit: Linear): number =>
    examples.reduce(
      (total, { features, target, weight }) => {
        const logit = applyLinear(fit, features);
        return total + weight * (softplus(logit) - target * logit);
      },
      (penalty / 2) * sum(fit.weights.map((weight) => weight ** 2)),
    );
  let fit: Linear = { weights: range(size).map(() => 0), bias: 0 };
  let loss = lossOf(fit);
  for (let step = 0; step < MAX_STEPS; step++) {
    const direction = newtonDirection(examples, fit, penalty);
    const moved = (length: number): Linear => ({
      weights: fit.weights.map((weight, index) => weight - length * direction[index]),
      bias: fit.bias - length * direction[size],
    });
    let length = 1;
    let next = lossOf(moved(length));
    while (!(next <= loss) && length > TOLERANCE) next = lossOf(moved((length /= 2)));
    if (!(next <= loss)) break;
    fit = moved(length);
    if (loss - next < TOLERANCE * loss) break;
    loss = next;
  }
  return fit;
}

function newtonDirection(examples: readonly Example[], fit: Linear, penalty: number): number[] {
  const size = fit.weights.length;
  const gradient = [...fit.weights.map((weight) => penalty * weight), 0];
  const hessian = Matrix.diag([...fit.weights.map(() => penalty), TOLERANCE]).to2DArray();
  for (const { features, target, weight } of examples) {
    const probability = sigmoid(applyLinear(fit, features));
    const curvature = weight * probability * (1 - probability);
    for (let row = 0; row <= size; row++) {
      const input = row < size ? features[row] : 1;
      gradient[row] += weight * (probability - target) * input;
      for (let column = 0; column <= size; column++) {
        hessian[row][column] += curvature * input * (column < size ? features[column] : 1);
      }
    }
  }
  return solve(hessian, Matrix.columnVector(gradient)).to1DArray();
}
