export { pluginEncoderLoader } from '../deprecated.js';
