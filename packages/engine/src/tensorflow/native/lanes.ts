// Runs a function with each op on one thread, and two ops at a time. Two cores that share every op wait for each other
// hundreds of times in a step. Given two independent lanes of ops, they need not.
//
// TensorFlow fixes the threads of an op for a whole context, so such functions have a context of their own.
import type { CApi, Pointer } from './c-api.js';
import { type Placement, createContext } from './context.js';
import { setNativeVariable } from './ffi.js';

/** Each lane adds a copy of the graph and of the gradients, and lanes for more cores have not been timed. */
export const LANE_COUNT = 2;

/** How the name of a function begins if it runs in lanes. */
export const LANED_PREFIX = 'parlance_laned_';

export class Lanes {
  #context: Pointer | undefined;

  private constructor(private readonly api: CApi) {}

  /** None unless there is one thread for each lane. Call it before any context is made. */
  static for(api: CApi, { device, threads }: Placement): Lanes | undefined {
    if (device !== 'cpu' || threads !== LANE_COUNT) return undefined;
    // Or every context would share the threads of the first.
    setNativeVariable('TF_OVERRIDE_GLOBAL_THREADPOOL', 'true', { overwrite: true });
    return new Lanes(api);
  }

  get context(): Pointer {
    return (this.#context ??= createContext(this.api, { device: 'cpu', threads: 1, opsAtOnce: LANE_COUNT }));
  }

  /** A new handle to the same memory, which belongs to no context and so can pass between them. */
  detached(handle: Pointer): Pointer {
    const { api } = this;
    const tensor = api.TFE_TensorHandleResolve(handle);
    try {
      return api.TFE_NewTensorHandle(tensor);
    } finally {
      api.TF_DeleteTensor(tensor);
    }
  }
}
