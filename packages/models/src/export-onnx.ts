// Writes a model's neural encoder as one ONNX file. Its metadata holds all that is needed to prepare the inputs.
import { InputError, refuseOverwrite, writeFileAtomic } from '@parlance/core';
import type { OnnxPort } from '@parlance/engine';
import { toOnnx } from '@parlance/engine/network';
import { isNetworkKind, loadNetwork } from './encoders/load.js';
import type { StoredModel } from './model/description.js';
import { computationOf } from './network/definition.js';
import { isPortable } from './plugins/encoder.js';
import type { PluginOptions } from './plugins/find.js';

const FORMAT = 'parlance-onnx';
const FORMAT_VERSION = 1;

/** The size of an exported file, and its inputs and outputs. */
export interface OnnxExport {
  bytes: number;
  inputs: OnnxPort[];
  outputs: OnnxPort[];
}

/**
 * Writes a model's neural encoder as an ONNX file. The scorer and the calibration are not part of it.
 *
 * @example
 * await exportOnnx(await readModel('runs/luar'), 'luar.onnx');
 */
export async function exportOnnx(
  stored: StoredModel,
  path: string,
  options: PluginOptions & { force?: boolean } = {},
): Promise<OnnxExport> {
  refuseOverwrite(path, options.force);
  const { name, trimming, normalisation, encoder } = stored;
  if (!encoder || !isNetworkKind(encoder.kind)) throw new InputError(whyNot(stored));
  const network = await loadNetwork(encoder, options).catch((error: unknown) => {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`, { cause: error }) : error;
  });
  if (!isPortable(network)) {
    throw new InputError(
      `The encoder of ${name} declares no inputs, so it runs on TensorFlow only. To export it, declare them and write it without ops.tf.`,
    );
  }
  const graph = toOnnx(computationOf(encoder.kind, network), encoder.weights);
  const description = {
    format: FORMAT,
    formatVersion: FORMAT_VERSION,
    name,
    trimming,
    normalisation,
    kind: encoder.kind,
    settings: { ...encoder.settings, ...network.exportNotes },
  };
  const content = await graph.serialise({ parlance: JSON.stringify(description), ...encoder.files });
  await writeFileAtomic(path, content);
  return { bytes: content.length, inputs: graph.inputs, outputs: graph.outputs };
}

function whyNot({ name, encoder, members = [] }: StoredModel): string {
  const rule = 'Only neural encoders can be written as ONNX';
  if (encoder) return `${rule}, and the encoder of ${name} is ${encoder.kind}.`;
  const folders = members.flatMap((member, index) =>
    isNetworkKind(member.encoder?.kind) ? `members/${index + 1}` : [],
  );
  return folders.length > 0
    ? `${name} joins several models. Export one of them, by its folder inside the model: ${folders.join(', ')}.`
    : `${rule}, and ${name} has no such member.`;
}
