// What every part of Parlance shares.

// Errors to catch, and how long work reports its progress and is stopped.
export { EnvironmentError, InputError, ParlanceError, TrainingError } from './errors.js';
export { type Progress, type TaskOptions, reportProgress } from './task.js';

// For plugins and scripts that should behave as Parlance does.
export { refuseOverwrite, writeAtomic, writeFileAtomic, writeJsonAtomic } from './atomic.js';
export { cacheFolder } from './cache.js';
export { Random } from './random.js';
export { checkSettings, readSettingsFile, writeSettingsFile } from './settings.js';
export { PARLANCE_VERSION, checkFormatVersion } from './version.js';

// Small helpers.
export { chunks, groupBy, range } from './collections.js';
export { codeOf, messageOf } from './errors.js';
export { type Lock, isLocked, tryLock, waitForLock } from './lock.js';
export { mean, sigmoid, softplus, sum } from './maths.js';
