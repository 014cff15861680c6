// The one way to koffi, which is loaded on first use and can only be configured before any library is opened.
import { createRequire } from 'node:module';
import type koffi from 'koffi';

export type Library = ReturnType<typeof koffi.load>;

/** Graph construction and optimisation recurse deeper than koffi's default stack allows. */
const STACK_BYTES = 16 << 20;
const RTLD_LAZY_NODELETE = process.platform === 'darwin' ? 0x81 : 0x1001;

export function ffi(): typeof koffi {
  const loaded = createRequire(import.meta.url)('koffi') as typeof koffi;
  const settings = loaded.config();
  if (settings.sync_stack_size !== STACK_BYTES)
    loaded.config({ ...settings, sync_stack_size: STACK_BYTES, async_stack_size: STACK_BYTES });
  return loaded;
}

/** Sets a variable for native code, which a worker thread's `process.env` does not reach. */
export function setNativeVariable(name: string, value: string, { overwrite = false } = {}): void {
  ffi().load(null).func('int setenv(str, str, int)')(name, value, Number(overwrite));
}

/** Opens a shared library for the rest of the process's life. False if it does not load. */
export function keepLoaded(path: string): boolean {
  return Boolean(ffi().load(null).func('void *dlopen(str, int)')(path, RTLD_LAZY_NODELETE));
}
