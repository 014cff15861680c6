// Runs a computation with fixed weights on either backend, with plain arrays in and out.
import { InputError } from '@parlance/core';
import type { Tensor } from '@tensorflow/tfjs-core';
import { inColumnBlocks } from './onnx/column-blocks.js';
import { type LaneSession, openInLanes } from './onnx/lanes.js';
import { type OnnxSessionOptions, openOnnxSession } from './onnx/session.js';
import type { TensorData, Weights } from './tensor-data.js';
import { loadEngine } from './tensorflow/engine.js';
import { createOps } from './tensorflow/ops/index.js';
import { toTensors } from './tensorflow/transfer.js';
import { type Computation, outputOf } from './network/computation.js';
import { type Int8Plan, int8Dense } from './onnx/int8.js';
import { NO_DROPOUT } from './network/ops.js';
import { toOnnx } from './onnx/to-onnx.js';

export const RUNTIMES = ['onnx', 'tensorflow'] as const;
export type Runtime = (typeof RUNTIMES)[number];

export interface SessionOptions extends OnnxSessionOptions {
  /** ONNX Runtime by default. */
  runtime?: Runtime;
  /** Runs the dense layers in 8-bit integers. Only ONNX Runtime does. */
  int8?: Int8Plan;
  /** The caller will keep `lanes` calls of `run` going at once, which is quicker on a processor with several cores. */
  inLanes?: boolean;
}

/** Inputs and outputs go by the computation's keys. Disposing of it twice is harmless. */
export type Session = LaneSession;

export async function openSession(
  computation: Computation,
  weights: Weights,
  options: SessionOptions = {},
): Promise<Session> {
  const open = options.runtime === 'tensorflow' ? openOnTensorFlow : openOnOnnxRuntime;
  let session: Session | undefined = await open(computation, weights, options);
  return {
    lanes: session.lanes,
    async run(inputs, outputs) {
      if (!session) throw new InputError('The model has been disposed of. Load it again.');
      return session.run(inputs, outputs);
    },
    async dispose() {
      const disposed = session?.dispose();
      session = undefined;
      await disposed;
    },
  };
}

async function openOnOnnxRuntime(
  computation: Computation,
  weights: Weights,
  options: SessionOptions,
): Promise<Session> {
  const writeDense = options.int8 && (await int8Dense(computation, weights, options.int8, options));
  const written = writeDense || options.device === 'gpu' ? computation : inColumnBlocks(computation);
  const open = options.inLanes ? openInLanes : openOnnxSession;
  const session: Session = await open(await toOnnx(written, weights, writeDense).serialise(), options);
  return {
    lanes: session.lanes,
    async run<Name extends string>(inputs: Parameters<Session['run']>[0], outputs: readonly Name[]) {
      const feeds = Object.entries(computation.inputs).map(
        ([key, { name = key }]) => [name, inputs[key]] as const,
      );
      const names = outputs.map((key) => computation.outputs[key].name ?? key);
      const results = await session.run(Object.fromEntries(feeds), names);
      return named(outputs, (_, index) => results[names[index]]);
    },
    dispose: () => session.dispose(),
  };
}

/** Op by op, because shapes change too often here for compiling to pay. */
async function openOnTensorFlow(
  computation: Computation,
  stored: Weights,
  options: SessionOptions,
): Promise<Session> {
  const ops = createOps(await loadEngine(options));
  const { tf } = ops;
  const weights = toTensors(tf, stored);
  return {
    run<Name extends string>(arrays: Parameters<Session['run']>[0], wanted: readonly Name[]) {
      let results!: Record<Name, TensorData>;
      tf.tidy(() => {
        const outputs = computation.forward({
          ops,
          weights,
          inputs: toTensors(tf, arrays),
          dropout: NO_DROPOUT,
        });
        results = named(wanted, (name) => {
          const tensor = outputOf(outputs, name) as Tensor;
          return { shape: tensor.shape, values: tensor.dataSync<'float32'>() };
        });
      });
      return Promise.resolve(results);
    },
    dispose: () => Promise.resolve(tf.dispose(weights)),
  };
}

function named<Name extends string>(
  names: readonly Name[],
  resultOf: (name: Name, index: number) => TensorData,
): Record<Name, TensorData> {
  return Object.fromEntries(names.map((name, index) => [name, resultOf(name, index)])) as Record<
    Name,
    TensorData
  >;
}
