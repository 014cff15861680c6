export {
  type Candidate,
  type Identification,
  type IdentifyOptions,
  type Query,
  identify,
} from './rank-speakers.js';
