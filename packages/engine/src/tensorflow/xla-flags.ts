// How TensorFlow uses XLA: it compiles at first use, and keeps what it compiled on disk for later runs.
import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cacheFolder } from '@parlance/core';
import { TENSORFLOW_VERSION } from './install.js';
import type { Placement } from './native/context.js';
import { gpuStatus } from './native/cuda.js';
import { setNativeVariable } from './native/ffi.js';

/** Call it before TensorFlow loads. The user's own `TF_XLA_FLAGS` come last, and so win. */
export function setXlaFlags(placement: Placement): void {
  const folder = programFolder(placement);
  const flags = [
    // Or the first steps could run without XLA, and a resumed run would give other bits.
    '--tf_xla_enable_lazy_compilation=false',
    '--tf_xla_deterministic_cluster_names=true',
    ...(folder ? [`--tf_xla_persistent_cache_directory="${folder.replace(/["\\]/g, '\\$&')}"`] : []),
    process.env.TF_XLA_FLAGS ?? '',
  ];
  setNativeVariable('TF_XLA_FLAGS', flags.join(' '), { overwrite: true });
}

/** A program suits one kind of card, and machines with different ones may share a cache folder. */
function programFolder({ device, card = 0 }: Placement): string | undefined {
  if (device !== 'gpu') return undefined;
  const kind = gpuStatus().cards[card].name.replace(/\W+/g, '-');
  const folder = join(cacheFolder(), `xla-${TENSORFLOW_VERSION}-${kind}`);
  return canWrite(folder) ? folder : undefined;
}

/** TensorFlow fails a step whose program it cannot save. */
function canWrite(folder: string): boolean {
  if (!existsSync(folder)) return canWrite(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
