// Creates TensorFlow's eager context with the wanted threads and device.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { EnvironmentError, range } from '@parlance/core';
import type { Device } from '../../tensor-data.js';
import type { CApi, Pointer } from './c-api.js';

const { Varint, LengthDelimited } = WireType;

export interface Placement {
  device: Device;
  threads: number;
  /** Which of the visible cards. The first by default. */
  card?: number;
}

type Settings = Placement & { opsAtOnce?: number };

/** A serialised ConfigProto. The field numbers are those of tensorflow/core/protobuf/config.proto. */
export function configProto({
  device,
  threads,
  card = 0,
  opsAtOnce = Math.min(threads, 2),
}: Settings): Uint8Array {
  const writer = new BinaryWriter();
  writer.tag(1, LengthDelimited).fork(); // device_count
  writer.tag(1, LengthDelimited).string('GPU');
  writer.tag(2, Varint).int32(device === 'gpu' ? 1 : 0);
  writer.join();
  writer.tag(2, Varint).int32(threads); // intra_op_parallelism_threads
  writer.tag(5, Varint).int32(opsAtOnce); // inter_op_parallelism_threads
  writer.tag(6, LengthDelimited).fork(); // gpu_options
  writer.tag(4, Varint).bool(true); // allow_growth
  if (device === 'gpu') writer.tag(5, LengthDelimited).string(String(card)); // visible_device_list
  writer.join();
  writer.tag(7, Varint).bool(true); // allow_soft_placement: shape arithmetic stays on the host
  writer.tag(16, LengthDelimited).fork(); // experimental, which matters only once collectives are enabled
  writer.tag(1, LengthDelimited).string(taskName(0)); // collective_group_leader
  writer.join();
  return writer.finish();
}

/** A serialised ServerDef (tensorflow_server.proto): one job, with a task at each of `addresses`. */
export function serverDef(addresses: readonly string[], rank: number, config: Uint8Array): Uint8Array {
  const writer = new BinaryWriter();
  writer.tag(1, LengthDelimited).fork().tag(1, LengthDelimited).fork(); // cluster.job
  writer.tag(1, LengthDelimited).string('worker'); // name
  for (const [task, address] of addresses.entries()) {
    writer.tag(2, LengthDelimited).fork(); // tasks
    writer.tag(1, Varint).int32(task).tag(2, LengthDelimited).string(address).join();
  }
  writer.join().join();
  writer.tag(2, LengthDelimited).string('worker'); // job_name
  writer.tag(3, Varint).int32(rank); // task_index
  writer.tag(4, LengthDelimited).bytes(config); // default_session_config
  writer.tag(5, LengthDelimited).string('grpc'); // protocol
  return writer.finish();
}

export function taskName(rank: number): string {
  return `/job:worker/replica:0/task:${rank}`;
}

export function createContext(api: CApi, placement: Settings): Pointer {
  const options = api.TFE_NewContextOptions();
  const bytes = configProto(placement);
  api.TFE_ContextOptionsSetConfig(options, bytes, bytes.length);
  const context = api.TFE_NewContext(options);
  api.TFE_DeleteContextOptions(options);

  const list = api.TFE_ContextListDevices(context);
  const types = range(api.TF_DeviceListCount(list)).map((index) => api.TF_DeviceListType(list, index));
  api.TF_DeleteDeviceList(list);
  if (placement.device === 'gpu' && !types.includes('GPU')) {
    throw new EnvironmentError(
      'No GPU is usable: the driver has a card, but TensorFlow does not take it. If PARLANCE_TENSORFLOW is set, ' +
        "it must name the CUDA build. Set TF_CPP_MIN_LOG_LEVEL=0 for TensorFlow's own account.",
    );
  }
  return context;
}
