// What the other Parlance packages need of this one. It can change in any release.
export { nameOf } from './evidence/voice.js';
export { evaluateOpenSet, openSetTable } from './gallery/open-set.js';
export { linkMeasuresTable } from './link/measure.js';
