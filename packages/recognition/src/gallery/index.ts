export {
  type EnrolOptions,
  type GalleryChange,
  type GalleryChangeOptions,
  enrol,
  removePeople,
} from './enrol.js';
export {
  type Gallery,
  type GalleryQueryOptions,
  type Identity,
  openGallery,
  writeIdentities,
} from './gallery.js';
export type { OpenSetResult } from './open-set.js';
export type { DecisionOptions, GalleryCandidate } from './search.js';
