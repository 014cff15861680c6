// Teaches Arrow's reader the two kinds of compression that its files may have. It ships with neither.
import { createRequire } from 'node:module';
import { CompressionType, compressionRegistry } from 'apache-arrow';
import { decompressZstd } from 'hyparquet-compressors';
import type * as Lz4 from 'lz4-napi';

export function registerCodecs(): void {
  for (const [type, decompress] of [
    [CompressionType.LZ4_FRAME, decompressLz4],
    [CompressionType.ZSTD, decompressZstd],
  ] as const) {
    const decode = (data: Uint8Array): Uint8Array => aligned(decompress(data));
    compressionRegistry.set(type, { ...compressionRegistry.get(type), decode });
  }
}

/** The library is native code, so it is loaded only for a file that needs it. */
function decompressLz4(frame: Uint8Array): Uint8Array {
  const { decompressFrameSync } = createRequire(import.meta.url)('lz4-napi') as typeof Lz4;
  return decompressFrameSync(Buffer.from(frame.buffer, frame.byteOffset, frame.byteLength));
}

/** Arrow views the bytes as numbers of up to 8 bytes, which must start at a multiple of their size. */
function aligned(bytes: Uint8Array): Uint8Array {
  return bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
}
