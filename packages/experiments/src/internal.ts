// What the CLI needs of this package and users do not. It can change in any release.
export { type ErrorText, describeWorstTrial } from './evaluate/worst-trials.js';
