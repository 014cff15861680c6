// What the CLI needs of this package and users do not. It can change in any release.
export { type ErrorText, describeWorstTrial } from './evaluate/worst-trials.js';
export { leaderboardCells } from './sweep/page.js';
export { describeSettings } from './sweep/plan.js';
export { refuseWhileQueued } from './sweep/slurm.js';
