// WebAssembly loops with 128-bit vectors, behind the large matrix products of the classical models and the head's Adam.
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

/** What `adam` reads at `constants`, each four times over. It adds the old weights' squares to the last. */
export const ADAM_CONSTANTS = [
  'decay',
  'rate',
  'firstDecay',
  'firstShare',
  'secondDecay',
  'secondShare',
  'epsilon',
  'flush',
  'firstFloor',
  'secondFloor',
  'squares',
] as const;
export type AdamConstant = (typeof ADAM_CONSTANTS)[number];

export interface Kernels {
  gather: Kernel;
  scatter: Kernel;
  /** One step on the weights from `start` to `end`. Their gradients, which it clears, and moments start at the rest. */
  adam(start: number, end: number, gradient: number, first: number, second: number, constants: number): void;
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
}

const PAGE_BYTES = 1 << 16;

/** Grows the memory to at least `length` numbers. Earlier views of it are then void. */
export function reserve({ memory }: Kernels, length: number): { floats: Float32Array; integers: Int32Array } {
  const missing = 4 * length - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
  return { floats: new Float32Array(memory.buffer), integers: new Int32Array(memory.buffer) };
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
const advance = (address: number, bytes = 4): Code => set(address, addInteger(get(address), [0x41, bytes]));
const loadSplat = (address: number): Code => [get(address), 0xfd, 0x09, 2, 0];
const load = (address: number, lane: number): Code => [get(address), 0xfd, 0x00, 2, unsigned(16 * lane)];
const store = (address: number, lane: number, value: Code): Code => [
  get(address),
  value,
  0xfd,
  0x0b,
  2,
  unsigned(16 * lane),
];
const [root, add, subtract, multiply, divide] = [227, 228, 229, 230, 231].map(
  (opcode) =>
    (...operands: Code[]): Code => [operands, 0xfd, unsigned(opcode)],
);
const addScaled = (total: Code, vector: Code): Code => add(total, multiply(vector, get(VALUE)));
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

/** The same arithmetic as the step in mlp-graph.ts. `AdamSettings` explains the flush and the floors. */
function adamKernel(): Code {
  const [weights, gradients, firsts, seconds, constants] = [0, 2, 3, 4, 5];
  const [weight, slope, first, second, squares, zero] = [6, 7, 8, 9, 10, 11];
  const constant = (which: AdamConstant): Code => load(constants, ADAM_CONSTANTS.indexOf(which));
  const moment = (address: number, kind: 'first' | 'second', news: Code): Code =>
    add(
      multiply(load(address, 0), constant(`${kind}Decay`)),
      multiply(add(news, constant(`${kind}Floor`)), constant(`${kind}Share`)),
    );
  const change = divide(multiply(get(first), constant('rate')), add(root(get(second)), constant('epsilon')));
  return sized([
    list([6, V128]),
    whileEntriesRemain(
      set(weight, load(weights, 0)),
      set(squares, add(get(squares), multiply(get(weight), get(weight)))),
      set(slope, add(load(gradients, 0), multiply(get(weight), constant('decay')))),
      set(slope, subtract(add(get(slope), constant('flush')), constant('flush'))),
      set(first, moment(firsts, 'first', get(slope))),
      set(second, moment(seconds, 'second', multiply(get(slope), get(slope)))),
      store(weights, 0, subtract(get(weight), change)),
      store(gradients, 0, get(zero)),
      store(firsts, 0, get(first)),
      store(seconds, 0, get(second)),
      [weights, gradients, firsts, seconds].map((address) => advance(address, 16)),
    ),
    store(constants, ADAM_CONSTANTS.indexOf('squares'), add(constant('squares'), get(squares))),
    0x0b,
  ]);
}

export function compileKernels(): Kernels {
  const gather = kernel((lane, register) => set(register, addScaled(get(register), load(ROW, lane))));
  const scatter = kernel((lane, register) => store(ROW, lane, addScaled(load(ROW, lane), get(register))));
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, sized(list([0x60, list(I32, I32, I32, I32, I32, I32), list()]))];
  const functions = [3, sized(list(0, 0, 0))];
  const memories = [5, sized(list([0, 1]))];
  const exported = [
    7,
    sized(
      list([name('gather'), 0, 0], [name('scatter'), 0, 1], [name('adam'), 0, 2], [name('memory'), 2, 0]),
    ),
  ];
  const code = [10, sized(list(gather, scatter, adamKernel()))];
  const bytes = Uint8Array.from(flatten([header, types, functions, memories, exported, code]));
  return new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
}
