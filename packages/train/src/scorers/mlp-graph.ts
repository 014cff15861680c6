// One training step of the MLP head, Adam included, as an ONNX graph. On dense vectors it is several times as fast
// as the sparse kernels of mlp-sparse.ts.
import type { TaskOptions } from '@parlance/core';
import { OnnxGraph, type TensorData, openOnnxSession } from '@parlance/engine';
import type { AdamSettings, MlpExample, MlpParameters, MlpTrainer } from './mlp.js';

type Name = keyof MlpParameters;

const NAMES = ['left', 'right', 'hiddenBias', 'output', 'outputBias'] as const;
const STATES = ['value', 'first', 'second'] as const;

export async function graphTrainer(
  initial: MlpParameters,
  penalty: number,
  adam: AdamSettings,
  task: TaskOptions,
): Promise<MlpTrainer> {
  const units = initial.output.length;
  const dimension = initial.left.length / units;
  const matrix = [dimension, units];
  const shapes = {
    left: matrix,
    right: matrix,
    hiddenBias: [1, units],
    output: [units, 1],
    outputBias: [1, 1],
  };
  // One thread: the matrices are small, and the result is then the same whatever --threads says.
  const session = await openOnnxSession(await stepGraph(shapes, adam).serialise(), {
    ...task,
    device: 'cpu',
    threads: 1,
  });

  const state: Record<string, TensorData> = {};
  for (const name of NAMES) {
    for (const kind of STATES) {
      const values = kind === 'value' ? initial[name] : new Float32Array(initial[name].length);
      state[`${name}.${kind}`] = { shape: shapes[name], values };
    }
  }
  const keys = Object.keys(state);
  const outputs = ['loss', ...keys.map((key) => `next.${key}`)];
  const denseRows = new Map<MlpExample['left'], Float32Array>();
  const stack = (rows: MlpExample['left'][]): TensorData => {
    const values = new Float32Array(rows.length * dimension);
    rows.forEach((row, index) => {
      if (!denseRows.has(row)) {
        const dense = new Float32Array(dimension);
        row.indices.forEach((column, entry) => (dense[column] = row.values[entry]));
        denseRows.set(row, dense);
      }
      values.set(denseRows.get(row)!, index * dimension);
    });
    return { shape: [rows.length, dimension], values };
  };
  const number = (value: number): TensorData => ({ shape: [1], values: Float32Array.of(value) });
  let steps = 0;
  return {
    async step(batch) {
      const inputs = {
        lefts: stack(batch.map(({ left }) => left)),
        rights: stack(batch.map(({ right }) => right)),
        same: { shape: [batch.length, 1], values: Float32Array.from(batch, ({ same }) => Number(same)) },
        share: number(1 / batch.length),
        decay: number(penalty / batch.length),
        rate: number(adam.rateAt(++steps)),
      };
      const results = await session.run({ ...inputs, ...state }, outputs);
      for (const key of keys) state[key] = results[`next.${key}`];
      return results.loss.values[0];
    },
    parameters: () =>
      Object.fromEntries(NAMES.map((name) => [name, state[`${name}.value`].values])) as MlpParameters,
    dispose: () => session.dispose(),
  };
}

function stepGraph(
  shapes: Record<Name, number[]>,
  { firstDecay, secondDecay, epsilon, flush, firstFloor, secondFloor }: AdamSettings,
): OnnxGraph {
  const graph = new OnnxGraph('mlp step');
  const port = (name: string, shape: (number | string)[]): Parameters<OnnxGraph['input']>[0] => ({
    name,
    shape,
    type: 'float32',
    description: '',
  });
  const input = (name: string, ...shape: (number | string)[]): string => graph.input(port(name, shape));
  const operator =
    (op: string) =>
    (...inputs: (string | number)[]): string =>
      graph.op(
        op,
        inputs.map((value) => (typeof value === 'number' ? graph.scalar(value) : value)),
      );
  const [add, subtract, multiply, product] = ['Add', 'Sub', 'Mul', 'MatMul'].map(operator);
  const transposedProduct = (one: string, other: string): string =>
    graph.op('Gemm', [one, other], { transA: 1 });
  const sumOverBatch = (value: string): string => graph.op('ReduceSum', [value, graph.integers(0)]);
  const flushed = (value: string): string => subtract(add(value, flush), flush);

  const [lefts, rights] = ['lefts', 'rights'].map((name) => input(name, 'batch', shapes.left[0]));
  const same = input('same', 'batch', 1);
  const [share, decay, rate] = ['share', 'decay', 'rate'].map((name) => input(name, 1));
  const [left, right, hiddenBias, output, outputBias] = NAMES.map((name) =>
    input(`${name}.value`, ...shapes[name]),
  );

  const active = graph.op('Relu', [add(add(product(lefts, left), product(rights, right)), hiddenBias)]); // [batch, units]
  const logit = add(product(active, output), outputBias); // [batch, 1]
  const crossEntropy = graph.op('Softplus', [multiply(logit, subtract(1, multiply(same, 2)))]);
  const squares = operator('Sum')(
    ...[left, right, output].map((weights) => graph.op('ReduceSumSquare', [weights])),
  );
  graph.output(
    add(multiply(sumOverBatch(crossEntropy), share), multiply(multiply(squares, decay), 0.5)),
    port('loss', [1, 1]),
  );

  const error = flushed(multiply(subtract(graph.op('Sigmoid', [logit]), same), share)); // [batch, 1]
  const back = multiply(graph.op('Gemm', [error, output], { transB: 1 }), graph.op('Sign', [active])); // [batch, units]
  const gradients: Record<Name, string> = {
    left: add(transposedProduct(lefts, back), multiply(left, decay)),
    right: add(transposedProduct(rights, back), multiply(right, decay)),
    hiddenBias: sumOverBatch(back),
    output: add(transposedProduct(active, error), multiply(output, decay)),
    outputBias: sumOverBatch(error),
  };
  for (const name of NAMES) {
    const gradient = flushed(gradients[name]);
    const [oldFirst, oldSecond] = ['first', 'second'].map((kind) =>
      input(`${name}.${kind}`, ...shapes[name]),
    );
    const first = add(multiply(oldFirst, firstDecay), multiply(add(gradient, firstFloor), 1 - firstDecay));
    const second = add(
      multiply(oldSecond, secondDecay),
      multiply(add(multiply(gradient, gradient), secondFloor), 1 - secondDecay),
    );
    const change = graph.op('Div', [multiply(first, rate), add(graph.op('Sqrt', [second]), epsilon)]);
    const next = { value: subtract(`${name}.value`, change), first, second };
    for (const kind of STATES) graph.output(next[kind], port(`next.${name}.${kind}`, shapes[name]));
  }
  return graph;
}
