// Two WebAssembly loops with 128-bit vectors, behind every large matrix product of the classical models.
// They are several times faster than JavaScript, need no native runtime, and give the same bits everywhere.
// Instructions are encoded as in chapter 5 of the WebAssembly 2.0 specification.

/** A kernel works on this many columns, which fill eight vector registers. */
export const BLOCK_COLUMNS = 32;

/**
 * Visits the entries (index, value) of one sparse row. All arguments are byte addresses or byte lengths.
 * `gather` adds value × matrix[index] to the block; `scatter` adds value × block to matrix[index].
 */
export type Kernel = (
  indices: number,
  end: number,
  values: number,
  matrix: number,
  stride: number,
  block: number,
) => void;

export interface Kernels {
  gather: Kernel;
  scatter: Kernel;
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
}

// Node has WebAssembly, but TypeScript declares it only among the browser's types.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernels };
};

type Code = number | Code[];

const [I32, V128] = [0x7f, 0x7b];
const [INDICES, END, VALUES, MATRIX, STRIDE, BLOCK, ROW, VALUE, FIRST_REGISTER] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const LANES = Array.from({ length: BLOCK_COLUMNS / 4 }, (_, lane) => lane);

const unsigned = (value: number): number[] =>
  value < 128 ? [value] : [(value & 127) | 128, ...unsigned(value >> 7)];
const flatten = (code: Code): number[] => (typeof code === 'number' ? [code] : code.flatMap(flatten));
const list = (...items: Code[]): Code => [unsigned(items.length), items];
const sized = (code: Code): Code => list(...flatten(code));
const name = (text: string): Code => list(...Buffer.from(text));

const get = (local: number): Code => [0x20, local];
const set = (local: number, value: Code): Code => [value, 0x21, local];
const addInteger = (left: Code, right: Code): Code => [left, right, 0x6a];
const multiplyInteger = (left: Code, right: Code): Code => [left, right, 0x6c];
const loadInteger = (address: number): Code => [get(address), 0x28, 2, 0];
const advance = (address: number): Code => set(address, addInteger(get(address), [0x41, 4]));
const loadSplat = (address: number): Code => [get(address), 0xfd, 0x09, 2, 0];
const load = (address: number, lane: number): Code => [get(address), 0xfd, 0x00, 2, 16 * lane];
const store = (address: number, lane: number, value: Code): Code => [
  get(address),
  value,
  0xfd,
  0x0b,
  2,
  16 * lane,
];
const addScaled = (total: Code, vector: Code): Code => [
  total,
  vector,
  get(VALUE),
  0xfd,
  unsigned(230),
  0xfd,
  unsigned(228),
];
/** block, loop, leave if INDICES ≥ END, the body, repeat. */
const whileEntriesRemain = (...body: Code[]): Code => [
  [0x02, 0x40, 0x03, 0x40, get(INDICES), get(END), 0x4f, 0x0d, 1],
  body,
  [0x0c, 0, 0x0b, 0x0b],
];

function kernel(step: (lane: number, register: number) => Code): Code {
  const locals = list([1, I32], [1 + LANES.length, V128]);
  return sized([
    locals,
    LANES.map((lane) => set(FIRST_REGISTER + lane, load(BLOCK, lane))),
    whileEntriesRemain(
      set(ROW, addInteger(get(MATRIX), multiplyInteger(loadInteger(INDICES), get(STRIDE)))),
      set(VALUE, loadSplat(VALUES)),
      LANES.map((lane) => step(lane, FIRST_REGISTER + lane)),
      advance(INDICES),
      advance(VALUES),
    ),
    LANES.map((lane) => store(BLOCK, lane, get(FIRST_REGISTER + lane))),
    0x0b,
  ]);
}

export function compileKernels(): Kernels {
  const gather = kernel((lane, register) => set(register, addScaled(get(register), load(ROW, lane))));
  const scatter = kernel((lane, register) => store(ROW, lane, addScaled(load(ROW, lane), get(register))));
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, sized(list([0x60, list(I32, I32, I32, I32, I32, I32), list()]))];
  const functions = [3, sized(list(0, 0))];
  const memories = [5, sized(list([0, 1]))];
  const exported = [7, sized(list([name('gather'), 0, 0], [name('scatter'), 0, 1], [name('memory'), 2, 0]))];
  const code = [10, sized(list(gather, scatter))];
  const bytes = Uint8Array.from(flatten([header, types, functions, memories, exported, code]));
  return new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
}
