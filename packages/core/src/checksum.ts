// The checksum that stored files carry. It finds accidents, such as a bad disk or a broken copy, and not forgery.
import { crc32 } from 'node:zlib';

/** A running CRC-32, the one of zip and of Python's `zlib.crc32`. */
export class Checksum {
  #value = 0;

  add(part: string | NodeJS.ArrayBufferView): this {
    // zlib takes an empty buffer as a request to start again.
    if (Buffer.byteLength(part) > 0) this.#value = crc32(part, this.#value);
    return this;
  }

  /** As files store it, such as `crc32:cbf43926`. */
  toString(): string {
    return `crc32:${this.#value.toString(16).padStart(8, '0')}`;
  }
}
