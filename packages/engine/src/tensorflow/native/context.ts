// Creates TensorFlow's eager context with the wanted threads and device.
import { EnvironmentError, range } from '@parlance/core';
import type { Device } from '../../tensor-data.js';
import type { CApi, Pointer } from './c-api.js';

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)];
}

/** One field of a protocol buffer: a number, or nested bytes. */
function field(number: number, value: number | number[]): number[] {
  return Array.isArray(value) ? [(number << 3) | 2, value.length, ...value] : [number << 3, ...varint(value)];
}

/** A serialised ConfigProto (tensorflow/core/protobuf/config.proto). */
function config(device: Device, threads: number): Uint8Array {
  const deviceCount = [...field(1, [...Buffer.from('GPU')]), ...field(2, device === 'gpu' ? 1 : 0)];
  return Uint8Array.from([
    ...field(1, deviceCount),
    ...field(2, threads), // intra_op_parallelism_threads
    ...field(5, Math.min(threads, 2)), // inter_op_parallelism_threads
    ...field(6, field(4, 1)), // gpu_options.allow_growth
    ...field(7, 1), // allow_soft_placement: shape arithmetic stays on the host
  ]);
}

export function createContext(api: CApi, device: Device, threads: number): Pointer {
  const options = api.TFE_NewContextOptions();
  const bytes = config(device, threads);
  api.TFE_ContextOptionsSetConfig(options, bytes, bytes.length);
  const context = api.TFE_NewContext(options);
  api.TFE_DeleteContextOptions(options);

  const list = api.TFE_ContextListDevices(context);
  const types = range(api.TF_DeviceListCount(list)).map((index) => api.TF_DeviceListType(list, index));
  api.TF_DeleteDeviceList(list);
  if (device === 'gpu' && !types.includes('GPU')) {
    throw new EnvironmentError(
      'No GPU is usable: the driver has a card, but TensorFlow does not take it. If PARLANCE_TENSORFLOW is set, ' +
        "it must name the CUDA build. Set TF_CPP_MIN_LOG_LEVEL=0 for TensorFlow's own account.",
    );
  }
  return context;
}
