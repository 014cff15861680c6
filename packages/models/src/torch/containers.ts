// The two files that torch.save has written: a zip (from PyTorch 1.6 on), and pickles followed by raw bytes.
// Each holds a pickled object, whose tensors are views of storages that are kept outside the pickle.
import { type FileHandle, open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import type { Entry } from 'yauzl';
import { Unpickler } from './pickle.js';

const MAX_PICKLE_BYTES = 16 << 20;
const LEGACY_MAGIC = Number(0x1950a86a20f9469cfc6cn);

export interface Container {
  saved: unknown;
  /** The size of the file, which bounds what it can hold. */
  size: number;
  /** `bytesEach` gives the size of one value of any storage. */
  readStorage(key: string, bytesEach: (key: string) => number): Promise<Buffer>;
  close(): Promise<void>;
}

export async function openContainer(path: string): Promise<Container> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    if ((await readAt(file, 0, 2)).toString() !== 'PK') return await openLegacy(file, size);
    await file.close();
    return await openZip(path, size);
  } catch (error) {
    await file.close();
    throw error;
  }
}

async function openZip(path: string, size: number): Promise<Container> {
  const { default: yauzl } = await import('yauzl');
  const archive = await yauzl.openPromise(path, { autoClose: false });
  const entries = new Map<string, Entry>();
  const read = async (name: string, limit: number): Promise<Buffer> => {
    const entry = entries.get(name);
    if (!entry) throw new Error(`it lacks ${name}`);
    if (entry.uncompressedSize > limit) throw new Error(`its ${name} is too large`);
    const bytes = await buffer(await archive.openReadStreamPromise(entry));
    // PyTorch writes 0 when it is told to skip checksums.
    if (entry.crc32 !== 0 && crc32(bytes) !== entry.crc32) throw new Error(`its ${name} fails its checksum`);
    return bytes;
  };
  try {
    // Everything lies in one folder, of any name.
    for await (const entry of archive.eachEntry()) entries.set(entry.fileName.replace(/^[^/]*\//, ''), entry);
    if (entries.has('byteorder') && String(await read('byteorder', 16)) !== 'little') {
      throw new Error('it was saved on a big-endian machine');
    }
    return {
      saved: new Unpickler(await read('data.pkl', MAX_PICKLE_BYTES)).load(),
      size,
      readStorage: (key) => read(`data/${key}`, size),
      close: () => Promise.resolve(archive.close()),
    };
  } catch (error) {
    archive.close();
    throw error;
  }
}

/** Five pickles (a magic number, a version, the machine, the object, the storages' keys), then the storages. */
async function openLegacy(file: FileHandle, size: number): Promise<Container> {
  const head = await readAt(file, 0, Math.min(size, MAX_PICKLE_BYTES));
  const pickles = new Unpickler(head);
  if (head[0] !== 0x80 || pickles.load() !== LEGACY_MAGIC) throw new Error('torch.save did not write it');
  const [, , saved, keys] = [pickles.load(), pickles.load(), pickles.load(), pickles.load()];
  const unseen = Array.isArray(keys) ? keys.toReversed() : [];
  const spans = new Map<unknown, [position: number, length: number]>();
  let { position } = pickles;
  return {
    saved,
    size,
    // Each storage starts with its number of values, so its place is known only from those before it.
    readStorage: async (key, bytesEach) => {
      while (!spans.has(key)) {
        const next: unknown = unseen.pop();
        if (typeof next !== 'string') throw new Error(`it lacks storage ${key}`);
        const length = Number((await readAt(file, position, 8)).readBigUInt64LE()) * bytesEach(next);
        if (position + 8 + length > size) throw new Error('it ends early');
        spans.set(next, [position + 8, length]);
        position += 8 + length;
      }
      return readAt(file, ...spans.get(key)!);
    },
    close: () => file.close(),
  };
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer: bytes, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  if (bytesRead < length) throw new Error('it ends early');
  return bytes;
}
