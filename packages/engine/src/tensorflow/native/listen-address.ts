// TensorFlow's server has no authentication and no setting for its address: it always asks for every interface.
// So while it starts, its calls to libc's `bind` are sent here, by changing the table through which a shared
// library calls into other ones. The socket is never open on any other address, not even for a moment.
import { EnvironmentError, range } from '@parlance/core';
import { ffi } from './ffi.js';

const LIBRARIES = ['libtensorflow_cc.so.2', 'libtensorflow_framework.so.2'];

/** From elf.h, dlfcn.h, mman.h and socket.h, on 64-bit Linux. */
const DYNAMIC = { end: 0n, callBytes: 2n, names: 5n, symbols: 6n, nameBytes: 10n, calls: 23n };
const ENTRY_BYTES = 24;
const RTLD_LAZY_NOLOAD = 5;
const PROT_READ_WRITE = 3;
const AF_INET = 2;

/** Runs `startServer`, whose socket on `port` then listens on `host` alone, an IPv4 address. */
export function listeningOn(host: string, port: number, startServer: () => void): void {
  const koffi = ffi();
  const bind = koffi.load(null).func('int bind(int, void *, uint32_t)') as (...args: unknown[]) => number;
  const narrowBind = (socket: number, pointer: bigint, length: number): number => {
    const address = Buffer.from(memory(pointer, length)); // A copy of a sockaddr.
    if (address.readUInt16BE(2) !== port) return bind(socket, pointer, length);
    if (address.readUInt16LE(0) !== AF_INET) return -1; // Refused IPv6, the server asks for IPv4.
    address.set(host.split('.').map(Number), 4);
    return bind(socket, address, length);
  };
  const slots = LIBRARIES.flatMap((library) => callSlots(library, 'bind'));
  if (slots.length === 0) {
    throw new EnvironmentError(
      'This build of TensorFlow cannot be kept from listening on every interface. For several workers, use the one that `parlance setup` installs.',
    );
  }
  const originals = slots.map(([target]) => target);
  const replacement = koffi.register(
    narrowBind,
    koffi.pointer(koffi.proto('int', ['int', 'uintptr_t', 'uint32_t'])),
  );
  try {
    for (const slot of slots) slot[0] = replacement;
    startServer();
  } finally {
    slots.forEach((slot, index) => (slot[0] = originals[index]));
    koffi.unregister(replacement);
  }
}

function memory(pointer: bigint | number, bytes: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(ffi().view(BigInt(pointer), bytes));
}

function words(pointer: bigint, count: number): BigUint64Array {
  return new BigUint64Array(memory(pointer, 8 * count).buffer);
}

/** The writable words that hold the address to which a loaded library jumps to call `name`. */
function callSlots(library: string, name: string): BigUint64Array[] {
  const libc = ffi().load(null);
  // glibc's handle is a link_map: the load address, the path, then the dynamic section.
  const handle = libc.func('void *dlopen(str, int)')(library, RTLD_LAZY_NOLOAD) as bigint | null;
  if (!handle) return [];
  const [base, , section] = words(handle, 3);
  const dynamic = new Map<bigint, bigint>();
  for (let entry = section; !dynamic.has(DYNAMIC.end); entry += 16n) {
    const [tag, value] = words(entry, 2);
    dynamic.set(tag, value);
  }
  const tableOf = (start: bigint, bytes: number): Buffer =>
    Buffer.from(memory(dynamic.get(start)!, bytes).buffer);
  const names = tableOf(DYNAMIC.names, Number(dynamic.get(DYNAMIC.nameBytes)));
  const calls = tableOf(DYNAMIC.calls, Number(dynamic.get(DYNAMIC.callBytes)));
  const symbolOf = range(calls.length / ENTRY_BYTES).map((call) =>
    calls.readUInt32LE(call * ENTRY_BYTES + 12),
  );
  const symbols = tableOf(DYNAMIC.symbols, (symbolOf.reduce((a, b) => Math.max(a, b)) + 1) * ENTRY_BYTES);
  const pageBytes = BigInt(libc.func('int getpagesize()')() as number);
  return symbolOf.flatMap((symbol, call) => {
    const start = symbols.readUInt32LE(symbol * ENTRY_BYTES);
    if (names.toString('latin1', start, start + name.length + 1) !== `${name}\0`) return [];
    const slot = base + calls.readBigUInt64LE(call * ENTRY_BYTES);
    libc.func('int mprotect(void *, size_t, int)')(slot - (slot % pageBytes), pageBytes, PROT_READ_WRITE);
    return [words(slot, 1)];
  });
}
