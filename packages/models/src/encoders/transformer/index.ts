export { type Safetensors, encodeSafetensors, readSafetensors } from '../../safetensors.js';
