export { type LinkOptions, type VoiceLink, link, writeLinks } from './link.js';
export { type LinkMeasures, measureLinks, readTrueSpeakers } from './measure.js';
export { linkPage } from './page.js';
