// Writes a model's neural encoder as one ONNX file. Its metadata holds all that is needed to prepare the inputs.
import { InputError, refuseOverwrite, writeFileAtomic } from '@parlance/core';
import type { OnnxGraph, OnnxPort } from '@parlance/engine';
import { readAdhominemPart } from './encoders/adhominem/encoder.js';
import { adhominemGraph } from './encoders/adhominem/onnx-graph.js';
import { backboneOf } from './encoders/transformer/backbone.js';
import { WORD_PATTERN } from './encoders/transformer/masking.js';
import { transformerGraph } from './encoders/transformer/onnx-graph.js';
import { loadTokenizer } from './encoders/transformer/tokenizer.js';
import type { StoredModel } from './model/description.js';
import type { StoredPart } from './parts.js';

const FORMAT = 'parlance-onnx';
const FORMAT_VERSION = 1;

export interface OnnxExport {
  bytes: number;
  inputs: OnnxPort[];
  outputs: OnnxPort[];
}

type Exporter = (encoder: StoredPart) => Promise<{ graph: OnnxGraph; settings: object }>;

const EXPORTERS = new Map<string | undefined, Exporter>([
  ['adhominem', exportAdhominem],
  ['luar', exportTransformer],
  ['pretrained', exportTransformer],
]);

/**
 * The scorer and the calibration are not part of the file.
 *
 * @example
 * await exportOnnx(await readModel('runs/luar'), 'luar.onnx');
 */
export async function exportOnnx(
  stored: StoredModel,
  path: string,
  options: { force?: boolean } = {},
): Promise<OnnxExport> {
  refuseOverwrite(path, options.force);
  const { name, trimming, normalisation, encoder } = stored;
  const exporter = EXPORTERS.get(encoder?.kind);
  if (!encoder || !exporter) throw new InputError(whyNot(stored));
  const { graph, settings } = await exporter(encoder);
  const description = {
    format: FORMAT,
    formatVersion: FORMAT_VERSION,
    name,
    trimming,
    normalisation,
    kind: encoder.kind,
    settings,
  };
  const content = await graph.serialise({ parlance: JSON.stringify(description), ...encoder.files });
  await writeFileAtomic(path, content);
  return { bytes: content.length, inputs: graph.inputs, outputs: graph.outputs };
}

function exportAdhominem(encoder: StoredPart): ReturnType<Exporter> {
  const { settings } = readAdhominemPart(encoder);
  return Promise.resolve({ graph: adhominemGraph(settings, encoder.weights), settings });
}

async function exportTransformer(encoder: StoredPart): ReturnType<Exporter> {
  const backbone = backboneOf(encoder);
  const { masking } = await loadTokenizer(backbone.tokenizerJson, backbone.keptWords);
  const settings = {
    ...encoder.settings,
    ...(masking && { wordPattern: WORD_PATTERN, maskToken: masking.mask }),
  };
  return { graph: transformerGraph(backbone), settings };
}

function whyNot({ name, encoder, members = [] }: StoredModel): string {
  const rule = 'Only AdHominem and transformer encoders can be written as ONNX';
  if (encoder) return `${rule}, and the encoder of ${name} is ${encoder.kind}.`;
  const folders = members.flatMap((member, index) =>
    EXPORTERS.has(member.encoder?.kind) ? `members/${index + 1}` : [],
  );
  return folders.length > 0
    ? `${name} joins several models. Export one of them, by its folder inside the model: ${folders.join(', ')}.`
    : `${rule}, and ${name} has no such member.`;
}
