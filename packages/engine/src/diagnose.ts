// Tries each part of the native runtime and says what is missing. It installs nothing.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { InputError, cacheFolder, messageOf } from '@parlance/core';
import type { Tensor } from '@tensorflow/tfjs-core';
import { OnnxGraph } from './onnx/graph.js';
import { installOnnxRuntime, onnxRuntimeStatus } from './onnx/install.js';
import { openOnnxSession } from './onnx/session.js';
import type { Device } from './tensor-data.js';
import { compile } from './tensorflow/compile.js';
import { loadEngine } from './tensorflow/engine.js';
import { type Precision, fastestPrecision, loadCudaLibraries } from './tensorflow/hardware.js';
import { tensorFlowLibraryPath } from './tensorflow/install.js';
import { gpuStatus } from './tensorflow/native/cuda.js';

/** The state of one part of the native runtime. */
export interface Check {
  part: 'tensorflow' | 'onnxruntime' | 'driver' | 'card' | 'cuda-libraries';
  /** A runtime that is `not installed` installs itself on first use. */
  status: 'ok' | 'not installed' | 'missing' | 'broken';
  /** What was found, or the cause and its fix. */
  detail: string;
}

/** What `diagnose` finds, and `parlance doctor` shows. */
export interface Diagnosis {
  /** Whether nothing that `device` needs is missing or broken. */
  ok: boolean;
  device: Device;
  threads: number;
  /** What a recipe's `precision: auto` gives. */
  precision: Precision;
  cache: string;
  checks: Check[];
}

type Target = Pick<Diagnosis, 'device' | 'threads'>;

/** Loads TensorFlow on `device`, which binds the process to it. */
export async function diagnose({
  device = 'cpu',
  threads = availableParallelism(),
}: Partial<Target> = {}): Promise<Diagnosis> {
  const gpu = checkGpu();
  // Without a card the CUDA builds cannot be tried, so the CPU builds are.
  const tried: Target = { device: gpu.some(isFault) ? 'cpu' : device, threads };
  const runtimes = [await checkTensorFlow(tried), await checkOnnxRuntime(tried)];
  const checks = [...runtimes, ...gpu];
  const ok = !(device === 'gpu' ? checks : runtimes).some(isFault);
  return { ok, device, threads, precision: fastestPrecision(device), cache: cacheFolder(), checks };
}

function isFault({ status }: Check): boolean {
  return status === 'missing' || status === 'broken';
}

function notInstalled(part: Check['part'], device: Device): Check {
  return {
    part,
    status: 'not installed',
    detail: `Run \`parlance setup${device === 'gpu' ? ' --device gpu' : ''}\``,
  };
}

async function attempt(part: Check['part'], describe: () => Promise<string>): Promise<Check> {
  try {
    return { part, status: 'ok', detail: await describe() };
  } catch (error) {
    if (error instanceof InputError) throw error;
    return { part, status: 'broken', detail: messageOf(error) };
  }
}

function expectNine(threeSquared: number): void {
  if (threeSquared !== 9) throw new Error(`It computes 3 × 3 as ${threeSquared}.`);
}

async function checkTensorFlow(target: Target): Promise<Check> {
  const library = tensorFlowLibraryPath(target.device);
  if (!existsSync(library) && !process.env.PARLANCE_TENSORFLOW)
    return notInstalled('tensorflow', target.device);
  return attempt('tensorflow', async () => {
    const engine = await loadEngine(target);
    const { tf } = engine;
    // As training would run it. On a card that needs cuBLAS and NVIDIA's compiler too.
    const square = compile(engine, (x: Tensor) => tf.matMul(x, x), {
      mode: target.device === 'gpu' ? 'xla' : 'compiled',
    });
    const answer = tf.tidy(() => square(tf.tensor([[3]])).dataSync()[0]);
    square.dispose();
    expectNine(answer);
    return `${engine.version} runs on the ${target.device.toUpperCase()} (${library})`;
  });
}

async function checkOnnxRuntime(target: Target): Promise<Check> {
  const { installed, cuda } = onnxRuntimeStatus();
  const isThere = installed && (cuda || target.device === 'cpu');
  if (!isThere && !process.env.PARLANCE_ONNXRUNTIME) return notInstalled('onnxruntime', target.device);
  return attempt('onnxruntime', async () => {
    const { version, folder } = await installOnnxRuntime(target);
    const graph = new OnnxGraph('square');
    const port = { type: 'float32' as const, shape: [1, 1], description: '' };
    const x = graph.input({ ...port, name: 'x' });
    graph.output(graph.op('MatMul', [x, x]), { ...port, name: 'y' });
    const session = await openOnnxSession(await graph.serialise(), target);
    const { y } = await session
      .run({ x: { shape: [1, 1], values: Float32Array.of(3) } }, ['y'])
      .finally(() => session.dispose());
    expectNine(y.values[0]);
    return `${version} runs on the ${target.device.toUpperCase()} (${folder})`;
  });
}

/** Stops at the first part that fails, since the later ones depend on it. */
function checkGpu(): Check[] {
  const { driver, cards, problem } = gpuStatus();
  if (problem?.part === 'driver')
    return [{ part: 'driver', status: driver ? 'broken' : 'missing', detail: problem.message }];
  const driverCheck: Check = { part: 'driver', status: 'ok', detail: `supports ${driver}` };
  if (problem) return [driverCheck, { part: 'card', status: 'missing', detail: problem.message }];
  const described = cards.map(
    ({ name, memoryBytes, capability }) =>
      `${name} (${Math.round(memoryBytes / 2 ** 30)} GB, compute capability ${capability.toFixed(1)})`,
  );
  return [driverCheck, { part: 'card', status: 'ok', detail: described.join(', ') }, checkCudaLibraries()];
}

function checkCudaLibraries(): Check {
  const part = 'cuda-libraries';
  if (!existsSync(tensorFlowLibraryPath('gpu'))) return notInstalled(part, 'gpu');
  const problem = loadCudaLibraries();
  return problem ? { part, status: 'missing', detail: problem } : { part, status: 'ok', detail: 'all load' };
}
