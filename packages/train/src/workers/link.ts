// The connection between the first worker and another: lines of JSON. It carries orders and news, never text or weights.
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Normalisation } from '@parlance/data';
import type { WorkerAddress } from '@parlance/engine/internal';
import type { NeuralRecipe } from '../neural/schema.js';
import type { StepOrder } from '../neural/step.js';

/** With Node's ten probes a second apart, an idle connection to a lost machine ends 15 seconds after its last sign. */
const KEEP_ALIVE_MS = 5000;

export type Message =
  // From the first worker.
  | { kind: 'join'; addresses: WorkerAddress[] }
  | { kind: 'alone' }
  | {
      kind: 'fit';
      recipe: NeuralRecipe;
      seed: number;
      normalisations: Normalisation[];
      trainRows: number[];
      from?: string;
    }
  | { kind: 'begin' }
  | ({ kind: 'step' } & StepOrder)
  | { kind: 'done'; result: unknown }
  // From the others.
  | { kind: 'hello'; rank: number; size: number; key: string; version: string; out: string; port: number }
  | { kind: 'joined' }
  | { kind: 'assembled'; digest: string }
  // From either.
  | { kind: 'failed'; reason: string };

type Of<Kind extends Message['kind']> = Extract<Message, { kind: Kind }>;

export class Link {
  /** Resolves when the other side has failed or gone, to its reason if it gave one. After `done` it never does. */
  readonly lost: Promise<string | undefined>;
  readonly #inbox: Message[] = [];
  #wake?: () => void;

  constructor(readonly socket: Socket) {
    socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
    this.lost = new Promise((resolve) => {
      let isOver = false;
      socket.on('close', () => isOver || resolve(undefined));
      const lines = createInterface({ input: socket }).on('error', () => undefined); // `close` follows.
      socket.on('error', () => undefined);
      lines.on('line', (line) => {
        const message = parse(line);
        if (!message) return void socket.destroy();
        if (message.kind === 'failed') return resolve(message.reason);
        isOver ||= message.kind === 'done' || message.kind === 'alone';
        this.#inbox.push(message);
        this.#wake?.();
      });
    });
  }

  send(message: Message): void {
    if (this.socket.writable) this.socket.write(`${JSON.stringify(message)}\n`);
  }

  /** The next message, which must be of one of these kinds. Only `signal` ends the wait. */
  async receive<Kind extends Message['kind']>(signal: AbortSignal, ...kinds: Kind[]): Promise<Of<Kind>> {
    while (this.#inbox.length === 0 && !signal.aborted) {
      await new Promise<void>((wake) => {
        this.#wake = wake;
        signal.addEventListener('abort', this.#wake);
      });
      signal.removeEventListener('abort', this.#wake!);
    }
    signal.throwIfAborted();
    const message = this.#inbox.shift()!;
    if (!kinds.includes(message.kind as Kind))
      throw new Error(`A worker sent "${message.kind}" out of turn.`);
    return message as Of<Kind>;
  }

  /** Sends what is still to be sent, without keeping the process alive for an answer. */
  close(): void {
    this.socket.end().unref();
  }
}

function parse(line: string): Message | undefined {
  try {
    return (JSON.parse(line) as Message | null) ?? undefined;
  } catch {
    return undefined;
  }
}
