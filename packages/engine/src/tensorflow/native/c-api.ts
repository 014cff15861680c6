// The part of TensorFlow's C API that Parlance calls (c_api.h and eager/c_api.h), declared for koffi.
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { EnvironmentError, messageOf } from '@parlance/core';
import { type Library, ffi, keepLoaded, setNativeVariable } from './ffi.js';

export type Pointer = bigint;

/** One output of a graph node. */
export interface GraphOutput {
  oper: Pointer;
  index: number;
}

// Read as "result: parameters". `ptr` is any pointer or typed array, and `status` is supplied and checked here.
const SIGNATURES = {
  TF_Version: 'str:',
  TF_NewStatus: 'ptr:',
  TF_SetStatus: 'void: ptr int str',
  TF_GetCode: 'int: ptr',
  TF_Message: 'str: ptr',
  TF_DeleteStatus: 'void: ptr',
  TF_AllocateTensor: 'ptr: int ptr int size_t',
  TF_DeleteTensor: 'void: ptr',
  TF_TensorData: 'ptr: ptr',
  TF_TensorByteSize: 'size_t: ptr',
  TF_DeleteBuffer: 'void: ptr',
  TF_GetRegisteredKernelsForOp: 'ptr: str status',
  TF_DeviceListCount: 'int: ptr',
  TF_DeviceListType: 'str: ptr int status',
  TF_DeleteDeviceList: 'void: ptr',

  TFE_NewContextOptions: 'ptr:',
  TFE_ContextOptionsSetConfig: 'void: ptr ptr size_t status',
  TFE_DeleteContextOptions: 'void: ptr',
  TFE_NewContext: 'ptr: ptr status',
  TFE_ContextListDevices: 'ptr: ptr status',
  TFE_ContextAddFunction: 'void: ptr ptr status',
  TFE_ContextHasFunction: 'uint8_t: ptr str',
  TFE_ContextRemoveFunction: 'void: ptr str status',
  TFE_NewTensorHandle: 'ptr: ptr status',
  TFE_TensorHandleCopyToDevice: 'ptr: ptr ptr str status',
  TFE_DeleteTensorHandle: 'void: ptr',
  TFE_TensorHandleResolve: 'ptr: ptr status',
  TFE_TensorHandleDataType: 'int: ptr',
  TFE_TensorHandleNumDims: 'int: ptr status',
  TFE_TensorHandleDim: 'int64_t: ptr int status',
  TFE_TensorHandleBackingDeviceName: 'str: ptr status',
  TFE_NewOp: 'ptr: ptr str status',
  TFE_DeleteOp: 'void: ptr',
  TFE_OpAddInput: 'void: ptr ptr status',
  TFE_OpSetAttrString: 'void: ptr str str size_t',
  TFE_OpSetAttrInt: 'void: ptr str int64_t',
  TFE_OpSetAttrIntList: 'void: ptr str ptr int',
  TFE_OpSetAttrFloat: 'void: ptr str float',
  TFE_OpSetAttrBool: 'void: ptr str uint8_t',
  TFE_OpSetAttrType: 'void: ptr str int',
  TFE_OpSetAttrShape: 'void: ptr str ptr int status',
  TFE_Execute: 'void: ptr ptr ptr status',
  TFE_EnableCollectiveOps: 'void: ptr ptr size_t status',
  TFE_AbortCollectiveOps: 'void: ptr ptr',
  TFE_CollectiveOpsCheckPeerHealth: 'void: ptr str int64_t status',

  TF_NewGraph: 'ptr:',
  TF_DeleteGraph: 'void: ptr',
  TF_NewOperation: 'ptr: ptr str str',
  TF_AddInput: 'void: ptr TF_Output',
  TF_AddInputList: 'void: ptr TF_Output* int',
  TF_SetAttrString: 'void: ptr str str size_t',
  TF_SetAttrInt: 'void: ptr str int64_t',
  TF_SetAttrIntList: 'void: ptr str ptr int',
  TF_SetAttrFloat: 'void: ptr str float',
  TF_SetAttrBool: 'void: ptr str uint8_t',
  TF_SetAttrType: 'void: ptr str int',
  TF_SetAttrShape: 'void: ptr str ptr int',
  TF_SetAttrTensor: 'void: ptr str ptr status',
  TF_FinishOperation: 'ptr: ptr status',
  TF_OperationOutputType: 'int: TF_Output',
  TF_OperationGetAttrType: 'void: ptr str ptr status',
  TF_GraphGetTensorNumDims: 'int: ptr TF_Output status',
  TF_GraphGetTensorShape: 'void: ptr TF_Output ptr int status',
  TF_GraphToFunction: 'ptr: ptr str uint8_t int ptr int TF_Output* int TF_Output* str* ptr str status',
  TF_GraphCopyFunction: 'void: ptr ptr ptr status',
  TF_UpdateEdge: 'void: ptr TF_Output TF_Output status', // A TF_Input has the same fields.
  TF_DeleteFunction: 'void: ptr',
} as const;

type ResultOf<Signature> = Signature extends `ptr:${string}`
  ? Pointer
  : Signature extends `str:${string}`
    ? string
    : Signature extends `void:${string}`
      ? void
      : number;

export type CApi = {
  [Name in keyof typeof SIGNATURES]: (...args: unknown[]) => ResultOf<(typeof SIGNATURES)[Name]>;
} & {
  /** Native memory, without a copy. */
  view: (pointer: Pointer, length: number) => Uint8Array;
  /** Without this, float32 products on recent cards keep only 10 bits. */
  disableTf32: () => void;
  /** Makes a call that can take long on another thread, so that JavaScript goes on meanwhile. */
  inBackground: (
    name: 'TFE_Execute' | 'TFE_CollectiveOpsCheckPeerHealth',
    ...args: unknown[]
  ) => Promise<void>;
};

/** TensorFlow words this status in many ways, so its name is put in the message. */
const RESOURCE_EXHAUSTED = 8;

/** Loads the library. Call it once in a process. */
export function openCApi(path: string): CApi {
  const koffi = ffi();
  const library = loadQuietly(path);
  const output = koffi.struct({ oper: 'void *', index: 'int' });
  const types: Record<string, ReturnType<typeof koffi.struct> | string> = {
    ptr: 'void *',
    status: 'void *',
    'str*': 'const char **',
    TF_Output: output,
    'TF_Output*': koffi.pointer(output),
  };
  const wordsOf = (signature: string): string[] => signature.split(/:? |:$/).filter(Boolean);
  const raw = Object.fromEntries(
    Object.entries(SIGNATURES).map(([name, signature]) => {
      const [result, ...parameters] = wordsOf(signature).map((word) => types[word] ?? word);
      return [name, library.func(name, result, parameters)];
    }),
  );
  const check = (status: unknown): void => {
    const code = raw.TF_GetCode(status) as number;
    if (code === 0) return;
    const text = raw.TF_Message(status) as string;
    raw.TF_SetStatus(status, 0, ''); // Some functions leave the status alone when they succeed.
    throw new Error((code === RESOURCE_EXHAUSTED ? 'RESOURCE_EXHAUSTED: ' : '') + text);
  };

  const shared: unknown = raw.TF_NewStatus();
  const functions = Object.entries(SIGNATURES).map(([name, signature]) => {
    const checked = (...args: unknown[]): unknown => {
      const value: unknown = raw[name](...args, shared);
      check(shared);
      return value;
    };
    return [name, signature.endsWith('status') ? checked : raw[name]] as const;
  });
  const inBackground: CApi['inBackground'] = async (name, ...args) => {
    const status: unknown = raw.TF_NewStatus();
    try {
      await (promisify(raw[name].async) as (...all: unknown[]) => Promise<void>)(...args, status);
      check(status);
    } finally {
      raw.TF_DeleteStatus(status);
    }
  };
  const view = (pointer: Pointer, length: number): Uint8Array =>
    length === 0 ? new Uint8Array() : new Uint8Array(koffi.view(pointer, length));
  // The C API has no switch for it.
  const disableTf32 = (): void =>
    void library.func('void _ZN3tsl32enable_tensor_float_32_executionEb(bool)')(false);
  return { ...Object.fromEntries(functions), view, disableTf32, inBackground } as CApi;
}

const STDERR = 2;
const LOAD_NOTICES = /oneDNN custom operations|absl::InitializeLog|Could not find cuda drivers/;

/** TensorFlow prints notices while it loads, whatever the log level. Catches them and passes on the rest. */
function loadQuietly(path: string): Library {
  const koffi = ffi();
  const libc = koffi.load(process.platform === 'darwin' ? 'libSystem.dylib' : 'libc.so.6');
  const redirect = libc.func('int dup2(int, int)');
  setNativeVariable('TF_CPP_MIN_LOG_LEVEL', '3');
  setNativeVariable('TF_DETERMINISTIC_OPS', '1');
  // TensorFlow turns oneDNN on only for newer processors. Without its allocator, each step faults its memory in afresh.
  if (process.arch === 'x64') setNativeVariable('TF_ENABLE_ONEDNN_OPTS', '1');
  const folder = mkdtempSync(join(tmpdir(), 'parlance-'));
  const log = openSync(join(folder, 'stderr'), 'w');
  const stderr = libc.func('int dup(int)')(STDERR) as number;
  redirect(log, STDERR);
  try {
    keepLoaded(path); // Unloading it would crash its exit handlers.
    return koffi.load(path, { lazy: true });
  } catch (error) {
    throw new EnvironmentError(`TensorFlow at ${path} does not load: ${messageOf(error)}`);
  } finally {
    redirect(stderr, STDERR);
    libc.func('int close(int)')(stderr);
    closeSync(log);
    const lines = readFileSync(join(folder, 'stderr'), 'utf8').split('\n');
    for (const line of lines) if (line && !LOAD_NOTICES.test(line)) writeSync(STDERR, `${line}\n`);
    rmSync(folder, { recursive: true });
  }
}
