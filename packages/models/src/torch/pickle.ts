// Reads the part of Python's pickle format that torch.save writes, as plain data. Where Python would import a
// name and call it, this only records the name and the arguments, so nothing in a file is ever run.

/** A name that the pickle asks for, such as `torch.FloatStorage`. */
export class Global {
  constructor(readonly name: string) {}
}

/** A call that was not made. `items` are what the pickle then put in its result, as in an OrderedDict. */
export class Call {
  readonly items = new Map<unknown, unknown>();

  constructor(
    readonly callee: unknown,
    readonly args: unknown[],
  ) {}
}

/** A reference to data outside the pickle. */
export class Persistent {
  constructor(readonly id: unknown) {}
}

/** Reads pickles that follow one another. Throws a plain Error that says what is wrong. */
export class Unpickler {
  /** Where the next pickle starts. */
  position = 0;
  #stack: unknown[] = [];
  /** The stacks that were set aside by marks. */
  #outer: unknown[][] = [];
  #memo = new Map<number, unknown>();

  constructor(private readonly bytes: Buffer) {}

  load(): unknown {
    [this.#stack, this.#outer, this.#memo] = [[], [], new Map<number, unknown>()];
    for (let code = this.#unsigned(1); code !== '.'.charCodeAt(0); code = this.#unsigned(1)) {
      const step = this.#steps[String.fromCharCode(code)];
      if (!step) throw new Error(`it uses pickle opcode 0x${code.toString(16)}, which weights do not need`);
      step();
    }
    return this.#stack.pop();
  }

  /** By opcode, with the names that Python's pickletools gives them. */
  readonly #steps: Partial<Record<string, () => unknown>> = {
    '\x80': () => this.#take(1), // PROTO
    '\x95': () => this.#take(8), // FRAME
    '(': () => (this.#outer.push(this.#stack), (this.#stack = [])), // MARK
    N: () => this.#push(null), // NONE
    '\x88': () => this.#push(true), // NEWTRUE
    '\x89': () => this.#push(false), // NEWFALSE
    K: () => this.#push(this.#unsigned(1)), // BININT1
    M: () => this.#push(this.#unsigned(2)), // BININT2
    J: () => this.#push(this.#take(4).readInt32LE()), // BININT
    '\x8a': () => this.#push(this.#long()), // LONG1
    G: () => this.#push(this.#take(8).readDoubleBE()), // BINFLOAT
    U: () => this.#push(this.#text(1)), // SHORT_BINSTRING
    '\x8c': () => this.#push(this.#text(1)), // SHORT_BINUNICODE
    T: () => this.#push(this.#text(4)), // BINSTRING
    X: () => this.#push(this.#text(4)), // BINUNICODE
    ')': () => this.#push([]), // EMPTY_TUPLE
    ']': () => this.#push([]), // EMPTY_LIST
    '}': () => this.#push(new Map()), // EMPTY_DICT
    t: () => this.#push(this.#sinceMark()), // TUPLE
    '\x85': () => this.#push(this.#pop(1)), // TUPLE1
    '\x86': () => this.#push(this.#pop(2)), // TUPLE2
    '\x87': () => this.#push(this.#pop(3)), // TUPLE3
    a: () => this.#append(this.#pop(1)), // APPEND
    e: () => this.#append(this.#sinceMark()), // APPENDS
    s: () => this.#setItems(this.#pop(2)), // SETITEM
    u: () => this.#setItems(this.#sinceMark()), // SETITEMS
    q: () => this.#remember(this.#unsigned(1)), // BINPUT
    r: () => this.#remember(this.#unsigned(4)), // LONG_BINPUT
    '\x94': () => this.#remember(this.#memo.size), // MEMOIZE
    h: () => this.#push(this.#memo.get(this.#unsigned(1))), // BINGET
    j: () => this.#push(this.#memo.get(this.#unsigned(4))), // LONG_BINGET
    c: () => this.#push(new Global(`${this.#line()}.${this.#line()}`)), // GLOBAL
    '\x93': () => this.#push(new Global(this.#pop(2).filter(isText).join('.'))), // STACK_GLOBAL
    R: () => this.#call(), // REDUCE
    '\x81': () => this.#call(), // NEWOBJ
    b: () => this.#pop(1), // BUILD: an object's attributes, such as a state dict's _metadata
    Q: () => this.#push(new Persistent(this.#pop(1)[0])), // BINPERSID
  };

  #take(length: number): Buffer {
    if (length < 0 || this.position + length > this.bytes.length) throw new Error('its pickle ends early');
    return this.bytes.subarray(this.position, (this.position += length));
  }

  #unsigned(length: number): number {
    return this.#take(length).readUIntLE(0, length);
  }

  #text(lengthBytes: number): string {
    return this.#take(this.#unsigned(lengthBytes)).toString();
  }

  #line(): string {
    return this.#take(this.bytes.indexOf('\n', this.position) + 1 - this.position)
      .toString()
      .trimEnd();
  }

  #long(): number {
    const digits = this.#take(this.#unsigned(1));
    const unsigned = digits.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
    return Number(BigInt.asIntN(8 * digits.length, unsigned));
  }

  #push(value: unknown): void {
    this.#stack.push(value);
  }

  #pop(count: number): unknown[] {
    if (this.#stack.length < count) throw new Error('its pickle is not valid');
    return this.#stack.splice(-count);
  }

  #sinceMark(): unknown[] {
    const items = this.#stack;
    this.#stack = this.#outer.pop() ?? [];
    return items;
  }

  #remember(key: number): void {
    this.#memo.set(key, this.#stack.at(-1));
  }

  #call(): void {
    const [callee, args] = this.#pop(2);
    this.#push(new Call(callee, Array.isArray(args) ? args : []));
  }

  #append(items: unknown[]): void {
    const list = this.#stack.at(-1);
    if (Array.isArray(list)) for (const item of items) list.push(item);
  }

  #setItems(pairs: unknown[]): void {
    const items = itemsOf(this.#stack.at(-1));
    for (let at = 0; at < pairs.length; at += 2) items?.set(pairs[at], pairs[at + 1]);
  }
}

/** The entries of a dict or an OrderedDict. */
export function itemsOf(value: unknown): Map<unknown, unknown> | undefined {
  if (value instanceof Call) return value.items;
  return value instanceof Map ? value : undefined;
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}
