// A plugin's encoder, for training and for inference. Having no ONNX graph, it runs on TensorFlow in both.
import { reportProgress } from '@parlance/core';
import { type Weights, createOps, loadEngine, toTensors } from '@parlance/engine';
import type { Encoder, EncoderLoader, InferenceOptions } from '@parlance/models';
import { z } from 'zod';
import { Dropout } from '../dropout.js';
import type { Architecture, Network, NetworkContext } from '../network.js';
import { type Plugin, findInPlugins, loadPlugins, pluginReferenceShape } from '../plugins.js';

export const pluginEncoderSchema = z.strictObject({ kind: z.literal('plugin'), ...pluginReferenceShape });

export async function createPluginNetwork(
  { name, settings }: z.output<typeof pluginEncoderSchema>,
  context: NetworkContext,
  plugins: readonly Plugin[],
): Promise<Network> {
  const plugin = findInPlugins(plugins, 'encoders', name);
  const { weights, files = {} } = await plugin.initialise(settings, context);
  const architecture = plugin.architecture(settings, files);
  return {
    dimension: architecture.dimension,
    prepare: (...args) => architecture.prepare(...args),
    forward: (pass) => architecture.forward(pass),
    initialWeights: weights,
    store: (trained) => ({ kind: 'plugin', settings: { name, settings }, weights: trained, files }),
  };
}

/** Runs an architecture eagerly, one transcript at a time, so that no vector depends on its batch. */
export async function tensorFlowEncoder(
  architecture: Architecture,
  stored: Weights,
  options: InferenceOptions,
): Promise<Encoder> {
  const ops = createOps(await loadEngine(options));
  const { tf } = ops;
  const weights = toTensors(tf, stored);
  return {
    dimension: architecture.dimension,
    embed: async (transcripts, task = {}) => {
      const vectors: Float32Array[] = [];
      for (const transcript of transcripts) {
        tf.tidy(() => {
          const inputs = toTensors(tf, architecture.prepare([transcript]));
          vectors.push(
            architecture.forward({ ops, weights, inputs, dropout: new Dropout(ops) }).dataSync<'float32'>(),
          );
        });
        await reportProgress(task, { task: 'embedding', done: vectors.length, total: transcripts.length });
      }
      return vectors;
    },
    dispose: () => Promise.resolve(tf.dispose(weights)),
  };
}

/** For `loadModel(path, { encoderLoaders: { plugin: pluginEncoderLoader(files) } })`. */
export function pluginEncoderLoader(files: readonly string[]): EncoderLoader {
  return async (stored, options) => {
    const plugins = await loadPlugins(files);
    const { name, settings } = z.object(pluginReferenceShape).parse(stored.settings);
    const architecture = findInPlugins(plugins, 'encoders', name).architecture(settings, stored.files);
    return tensorFlowEncoder(architecture, stored.weights, options);
  };
}
