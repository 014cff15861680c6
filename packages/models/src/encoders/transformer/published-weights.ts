// Reads the weights of a checkpoint as transformers saves them, under the names of weights.ts.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, range } from '@parlance/core';
import type { TensorData, Weights } from '@parlance/engine';
import { readSafetensors } from '../../safetensors.js';
import { readTorchWeights } from '../../torch/weights.js';
import type { Family } from './families.js';

/** In order of preference. */
const READERS: Record<
  string,
  (path: string, wanted: (name: string) => boolean) => Promise<{ weights: Weights }>
> = {
  'model.safetensors': readSafetensors,
  'pytorch_model.bin': readTorchWeights,
};

export async function readPublishedWeights(
  folder: string,
  source: string,
  family: Family,
  isLuar: boolean,
): Promise<{ weights: Weights; layers: number }> {
  const file = Object.keys(READERS).find((name) => existsSync(join(folder, name)));
  if (!file) {
    throw new InputError(
      `${source} has no ${Object.keys(READERS).join(' or ')}. Save the model again with save_pretrained(), in one file.`,
    );
  }
  const path = join(folder, file);
  const prefix = isLuar ? 'transformer.' : family.prefix;
  // Early BERT checkpoints call a layer norm's weight and bias gamma and beta.
  const standard = (name: string): string =>
    name
      .slice(name.startsWith(prefix) ? prefix.length : 0)
      .replace(/gamma$/, 'weight')
      .replace(/beta$/, 'bias');
  const parts = ['embeddings.', family.layer, family.distances ?? [], isLuar ? 'linear.' : []].flat();
  const isWanted = (name: string): boolean =>
    /\.(weight|bias)$/.test(name) && parts.some((part) => name.startsWith(part));
  const { weights: tensors } = await READERS[file](path, (name) => isWanted(standard(name)));
  const found = new Map(Object.entries(tensors).map(([name, tensor]) => [standard(name), tensor]));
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
    weights[`${name}.kernel`] = transpose(stack(sources.map((theirs) => take(`${theirs}.weight`, 2))));
    weights[`${name}.bias`] = stack(sources.map((theirs) => take(`${theirs}.bias`, 1)));
  };
  const norm = (name: string, theirs: string): void => {
    weights[`${name}.scale`] = take(`${theirs}.weight`, 1);
    weights[`${name}.bias`] = take(`${theirs}.bias`, 1);
  };

  const positions = take('embeddings.position_embeddings.weight', 2);
  const types = family.hasTokenTypes && take('embeddings.token_type_embeddings.weight', 2).values;
  weights['embeddings.words'] = take('embeddings.word_embeddings.weight', 2);
  weights['embeddings.positions'] = types
    ? {
        ...positions,
        values: positions.values.map((value, index) => value + types[index % positions.shape[1]]),
      }
    : positions;
  norm('embeddings.norm', 'embeddings.LayerNorm');
  if (family.distances) weights['embeddings.distances'] = take(family.distances, 2);
  const inLayers = [...found.keys()].filter((name) => name.startsWith(family.layer));
  const layers = new Set(inLayers.map((name) => parseInt(name.slice(family.layer.length)))).size;
  for (const layer of range(Math.max(layers, 1))) {
    const [ours, { names }] = [`layers.${layer}`, family];
    const theirs = (name: string): string => `${family.layer}${layer}.${name}`;
    dense(`${ours}.attention.qkv`, ...names.qkv.map(theirs));
    dense(`${ours}.attention.output`, theirs(names.attentionOutput));
    norm(`${ours}.attention.norm`, theirs(names.attentionNorm));
    dense(`${ours}.feedForward.input`, theirs(names.input));
    dense(`${ours}.feedForward.output`, theirs(names.output));
    norm(`${ours}.feedForward.norm`, theirs(names.outputNorm));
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
