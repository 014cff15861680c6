// The benchmark's cache. Everything in it is named by a hash of what it was made from, so nothing goes stale.
import { createHash } from 'node:crypto';
import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, writeFileAtomic } from '@parlance/core';
import type { Weights } from '@parlance/engine';
import { encodeSafetensors, readSafetensors } from '@parlance/models/internal';

/** The format of cached corpora, vectors and scores. Raising it sets them aside, and keeps the trained models. */
const FORMAT = 'v1';

/** A hash of plain data, which may hold typed arrays. */
export function contentKey(value: unknown): string {
  const digest = (content: string | NodeJS.ArrayBufferView): string =>
    createHash('sha256').update(content).digest('hex');
  const json = JSON.stringify(value, (_, part: unknown) =>
    ArrayBuffer.isView(part) ? digest(part as Uint8Array) : part,
  );
  return digest(json).slice(0, 20);
}

export class Cache {
  constructor(readonly folder: string) {}

  corpusPath(source: unknown): string {
    return join(this.folder, FORMAT, 'corpora', `${contentKey(source)}.arrow`);
  }

  runFolder(name: string, source: unknown): string {
    return join(this.folder, 'runs', `${name}-${contentKey(source)}`);
  }

  vectors(encoder: unknown): Promise<VectorStore> {
    return VectorStore.open(join(this.folder, FORMAT, 'vectors', contentKey(encoder)));
  }

  /** Undefined if the value was never written, or its file is damaged. */
  async read<Value>(source: unknown): Promise<Value | undefined> {
    try {
      return JSON.parse(await readFile(this.#valuePath(source), 'utf8')) as Value;
    } catch (error) {
      if (error instanceof SyntaxError || codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  async write(source: unknown, value: unknown): Promise<void> {
    await writeFileAtomic(this.#valuePath(source), JSON.stringify(value));
  }

  async remember<Value>(source: unknown, compute: () => Promise<Value>): Promise<Value> {
    const cached = await this.read<Value>(source);
    if (cached !== undefined) return cached;
    const value = await compute();
    await this.write(source, value);
    return value;
  }

  #valuePath(source: unknown): string {
    return join(this.folder, FORMAT, 'values', `${contentKey(source)}.json`);
  }
}

/** One encoder's vectors by the key of their text. Each `flush` adds a file, so processes can share the folder. */
export class VectorStore {
  readonly #unsaved = new Set<string>();

  private constructor(
    private readonly folder: string,
    private readonly vectors: Map<string, Float32Array>,
  ) {}

  static async open(folder: string): Promise<VectorStore> {
    const vectors = new Map<string, Float32Array>();
    const names = await readdir(folder).catch(() => []);
    for (const name of names.filter((file) => file.endsWith('.safetensors'))) {
      // The vectors of a damaged file are simply computed again.
      const file = await readSafetensors(join(folder, name)).catch(() => undefined);
      for (const [key, { values }] of Object.entries(file?.weights ?? {})) vectors.set(key, values);
    }
    return new VectorStore(folder, vectors);
  }

  get(key: string): Float32Array | undefined {
    return this.vectors.get(key);
  }

  set(key: string, vector: Float32Array): void {
    this.vectors.set(key, vector);
    this.#unsaved.add(key);
  }

  async flush(): Promise<void> {
    const keys = [...this.#unsaved];
    if (keys.length === 0) return;
    const tensors = keys.map((key): [string, Weights[string]] => {
      const values = this.vectors.get(key)!;
      return [key, { shape: [values.length], values }];
    });
    await writeFileAtomic(
      join(this.folder, `${contentKey(keys)}.safetensors`),
      encodeSafetensors(Object.fromEntries(tensors)),
    );
    this.#unsaved.clear();
  }
}
