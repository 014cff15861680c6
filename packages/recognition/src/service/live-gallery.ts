// A gallery that follows its file, so that a person who is removed is not named again.
import { stat } from 'node:fs/promises';
import type { Model } from '@parlance/models';
import { type Gallery, openGallery } from '../gallery/gallery.js';

/** Calls of the result must not overlap. It fails, rather than give the old people, if the file cannot be read. */
export function liveGallery(path: string, model: Model): () => Promise<Gallery> {
  let open: { version: string; gallery: Gallery } | undefined;
  return async () => {
    const { ino, mtimeMs, size } = await stat(path);
    const version = `${ino} ${mtimeMs} ${size}`;
    if (open?.version !== version) {
      await open?.gallery.close();
      open = undefined;
      open = { version, gallery: await openGallery(path, model) };
    }
    return open.gallery;
  };
}
