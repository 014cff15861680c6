// A model remembers its speakers without naming them.
import { createHash } from 'node:crypto';

export function hashSpeaker(salt: string, speaker: string): string {
  return createHash('sha256')
    .update(JSON.stringify([salt, speaker]))
    .digest('hex')
    .slice(0, 16);
}
