// How Parlance's packages talk to MLflow: `tracking` sends runs, and `models` fetches models. It may change in
// any release.
export { ArtifactFolder, type StoredFile } from './artifacts.js';
export { readMlflowModel } from './download.js';
export { type ModelLocation, locateModel } from './locate.js';
export { type MlflowSettings, mlflowSettings } from './settings.js';
export { MlflowError, Transport, ignoring } from './transport.js';
