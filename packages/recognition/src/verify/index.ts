export { type ExplanationOptions, explanationPage } from './explanation.js';
export { type Recordings, type SampleOptions, readRecordings } from './sample.js';
export { type Verification, type VerifyOptions, verify } from './verify.js';
export { describeVerification } from './wording.js';
