// Reads the weights of a BERT, RoBERTa or LUAR checkpoint as transformers saves them, under the names of weights.ts.
import { InputError, range } from '@parlance/core';
import type { TensorData, Weights } from '@parlance/engine';
import { readSafetensors } from '../../safetensors.js';

const BODY =
  /^(?:(?:bert|roberta|transformer)\.)?((?:embeddings\.\w+|encoder\.layer\.\d+\.[\w.]+)\.(?:weight|bias|gamma|beta))$/;
const LUAR_HEAD = /^linear\.(weight|bias)$/;

export async function readPublishedWeights(
  path: string,
  isLuar: boolean,
): Promise<{ weights: Weights; layers: number }> {
  const file = await readSafetensors(path, (name) => BODY.test(name) || LUAR_HEAD.test(name));
  // Early BERT checkpoints call a layer norm's weight and bias gamma and beta.
  const standard = (name: string): string =>
    (BODY.exec(name)?.[1] ?? name).replace(/gamma$/, 'weight').replace(/beta$/, 'bias');
  const found = new Map(Object.entries(file.weights).map(([name, tensor]) => [standard(name), tensor]));
  const take = (name: string, rank: number): TensorData => {
    const tensor = found.get(name);
    if (tensor?.shape.length !== rank)
      throw new InputError(
        `${path} has no tensor ${name} of rank ${rank}, so it is not the model that config.json describes.`,
      );
    return tensor;
  };

  const weights: Weights = {};
  const dense = (name: string, ...sources: string[]): void => {
    weights[`${name}.kernel`] = transpose(stack(sources.map((source) => take(`${source}.weight`, 2))));
    weights[`${name}.bias`] = stack(sources.map((source) => take(`${source}.bias`, 1)));
  };
  const norm = (name: string, source: string): void => {
    weights[`${name}.scale`] = take(`${source}.LayerNorm.weight`, 1);
    weights[`${name}.bias`] = take(`${source}.LayerNorm.bias`, 1);
  };

  const positions = take('embeddings.position_embeddings.weight', 2);
  const types = take('embeddings.token_type_embeddings.weight', 2).values;
  weights['embeddings.words'] = take('embeddings.word_embeddings.weight', 2);
  weights['embeddings.positions'] = {
    shape: positions.shape,
    values: positions.values.map((value, index) => value + types[index % positions.shape[1]]),
  };
  norm('embeddings.norm', 'embeddings');
  const layers = new Set([...found.keys()].flatMap((name) => /^encoder\.layer\.(\d+)/.exec(name)?.[1] ?? []))
    .size;
  for (const layer of range(Math.max(layers, 1))) {
    const [ours, theirs] = [`layers.${layer}`, `encoder.layer.${layer}`];
    dense(
      `${ours}.attention.qkv`,
      ...['query', 'key', 'value'].map((part) => `${theirs}.attention.self.${part}`),
    );
    dense(`${ours}.attention.output`, `${theirs}.attention.output.dense`);
    norm(`${ours}.attention.norm`, `${theirs}.attention.output`);
    dense(`${ours}.feedForward.input`, `${theirs}.intermediate.dense`);
    dense(`${ours}.feedForward.output`, `${theirs}.output.dense`);
    norm(`${ours}.feedForward.norm`, `${theirs}.output`);
  }
  if (isLuar) dense('head', 'linear');
  return { weights, layers };
}

/** Joins along the first axis. */
function stack(tensors: TensorData[]): TensorData {
  if (tensors.length === 1) return tensors[0];
  const values = new Float32Array(tensors.reduce((length, tensor) => length + tensor.values.length, 0));
  let offset = 0;
  for (const tensor of tensors) {
    values.set(tensor.values, offset);
    offset += tensor.values.length;
  }
  return {
    shape: [tensors.reduce((rows, { shape }) => rows + shape[0], 0), ...tensors[0].shape.slice(1)],
    values,
  };
}

function transpose({ shape: [rows, columns], values }: TensorData): TensorData {
  const result = new Float32Array(values.length);
  // Sixteen rows at a time, so that each write fills a cache line.
  for (let first = 0; first < rows; first += 16) {
    const end = Math.min(first + 16, rows);
    for (let column = 0; column < columns; column++) {
      for (let row = first; row < end; row++) result[column * rows + row] = values[row * columns + column];
    }
  }
  return { shape: [columns, rows], values: result };
}
