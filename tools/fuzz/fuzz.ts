// Damages invented files of every format. Each must give a corpus or a clear error, within a time and a heap.
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Random, messageOf, range } from '@parlance/core';
import { INVENTED_FORMATS, docxOf, paragraph } from '../testing/invented-formats.js';

export interface FuzzOptions {
  seed: number;
  cases: number;
  /** The inputs that fail are kept here. */
  folder: string;
  seconds: number;
  megabytes: number;
  onFailure?: (failure: string) => void;
}

export interface FuzzResult {
  read: number;
  refused: number;
  failures: string[];
}

interface Answer {
  outcome: 'ready' | 'read' | 'refused' | 'crashed';
  detail?: string;
}

const TURNS = range(6).map((at) => ({
  speaker: ['Ana Ruiz', 'Bo Lund', '李明'][at % 3],
  text: ['well, we left at 10:30', 'the café & the "boat"', '好的 yes'][(at * 2) % 3],
}));
const SAMPLES = [
  ...Object.values(INVENTED_FORMATS).map(({ format, write }) => ({ format, files: write(TURNS) })),
  { format: 'text', files: { 'a.txt': 'Title: A trip\nDate: 2 May\n\n[00:01] we left\nand then 0:09\n' } },
  { format: 'trials', files: { 'a.trials': 'a b target\nc d nontarget\n' } },
  { format: 'scores', files: { 'a.scores': 'a b 1 0.9\nc d 0 -0.2\n' } },
];
/** What the formats give a meaning to. */
const PIECES = [
  ...'"\'\n\r\t :：;,.|<>[](){}*_&#@%+-=\\/!0\0\x15\u200e李',
  ...[
    '""',
    '\n\n',
    '-->',
    '0:0',
    '00:00:01',
    '1.5 ',
    '<v ',
    '</',
    '&#',
    '&amp;',
    '**',
    ' - ',
    'null',
    '-1',
    '1e999',
    '[]',
    '{}',
  ],
  ...['A: ', 'Aa ', 'A\n', '__proto__', '(speaker 0) ', '1 minute ', '<a>'],
];
/** Enough of one piece that work which grows with its square runs out of time. */
const FLOOD_CHARACTERS = 200_000;

function damaged(text: string, random: Random): string {
  const at = random.below(text.length + 1);
  const stretch = text.slice(at, at + 1 + random.below(random.pick([4, 40, 400])));
  const flood = (piece: string): string => piece.repeat(Math.ceil(FLOOD_CHARACTERS / (piece.length || 1)));
  const [before, rest, after] = [text.slice(0, at), text.slice(at), text.slice(at + stretch.length)];
  const edits = [
    () => before + random.pick(PIECES) + rest,
    () => before + random.pick(PIECES) + after,
    () => before + after,
    () => before + stretch + rest,
    () => stretch + before + after,
    () => before + rest.replace(/"[^"\n]*"|\d+/, () => random.pick(PIECES)),
    () =>
      random.below(2)
        ? before
        : before +
          flood(random.pick([stretch, random.pick(PIECES), random.pick(PIECES) + random.pick(PIECES)])) +
          rest,
  ];
  return random.pick(edits)();
}

function damagedFile(content: string | Buffer, random: Random): string | Buffer {
  const damage = (text: string): string =>
    range(1 + random.below(3)).reduce((own) => damaged(own, random), text);
  if (typeof content === 'string') return damage(content);
  // Most damage to a Word document's bytes gets no further than its zip archive.
  return random.below(3)
    ? docxOf(damage(TURNS.map(({ speaker, text }) => paragraph(`${speaker}   0:01`, text)).join('')))
    : Buffer.from(damage(content.toString('latin1')), 'latin1');
}

export async function fuzz({
  seed,
  cases,
  folder,
  seconds,
  megabytes,
  onFailure,
}: FuzzOptions): Promise<FuzzResult> {
  const start = async (): Promise<Worker> => {
    const started = new Worker(new URL('worker.js', import.meta.url), {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: megabytes },
    });
    await once(started, 'message');
    return started;
  };
  const result: FuzzResult = { read: 0, refused: 0, failures: [] };
  let worker = await start();
  for (const index of range(cases)) {
    const random = new Random(seed, `fuzz ${index}`);
    const { format, files } = SAMPLES[index % SAMPLES.length];
    const [own, victim] = [join(folder, `${seed}-${index}`), random.pick(Object.keys(files))];
    mkdirSync(own, { recursive: true });
    for (const [name, content] of Object.entries<string | Buffer>(files)) {
      writeFileSync(join(own, name), name === victim ? damagedFile(content, random) : content);
    }
    const path = join(own, Object.keys(files)[0]);
    // Half of the transcripts go through recognition too.
    worker.postMessage({
      path,
      format: /^(?:trials|scores)$/.test(format) || random.below(2) ? format : undefined,
    });
    const { outcome, detail } = await once(worker, 'message', {
      signal: AbortSignal.timeout(1000 * seconds),
    }).then(
      ([answer]) => answer as Answer,
      (error: unknown): Answer => ({
        outcome: 'crashed',
        detail: `out of time or memory (${messageOf(error)})`,
      }),
    );
    if (outcome === 'read' || outcome === 'refused') {
      result[outcome]++;
      rmSync(own, { recursive: true });
      continue;
    }
    result.failures.push(`${path} (${format}): ${detail}`);
    onFailure?.(result.failures.at(-1)!);
    await worker.terminate();
    worker = await start();
  }
  await worker.terminate();
  return result;
}
