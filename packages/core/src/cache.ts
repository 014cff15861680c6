import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where downloaded runtimes and models from MLflow are kept: `PARLANCE_CACHE`, or `parlance` in the user's cache folder. */
export function cacheFolder(): string {
  const { PARLANCE_CACHE, XDG_CACHE_HOME } = process.env;
  return PARLANCE_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'parlance');
}
