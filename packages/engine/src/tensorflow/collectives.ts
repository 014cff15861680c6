// Joins the engines of several processes through TensorFlow's collectives: gRPC between processors, and NCCL
// between cards.
import { EnvironmentError, messageOf } from '@parlance/core';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from './engine.js';
import { loadCudaLibraries } from './hardware.js';
import { configProto, serverDef, taskName } from './native/context.js';
import { NCCL_LIBRARY } from './native/cuda.js';
import { setNativeVariable } from './native/ffi.js';
import { listeningOn } from './native/listen-address.js';
import { differentiable } from './ops/differentiable.js';

export interface WorkerAddress {
  /** An IPv4 address. The worker listens on this one alone. */
  host: string;
  port: number;
}

export interface WorkerGroup {
  /** This worker's place, counted from 0. */
  readonly rank: number;
  readonly size: number;
  /**
   * The sum of every worker's `x`, with the same bits for all. Every worker must ask for the same sums in the same
   * order. It waits for the others, so compile it and run it `inBackground`. Gradients pass through unchanged.
   */
  sum(x: Tensor): Tensor;
  /** Whether a worker answers in time. It does so even while its JavaScript is busy. */
  answers(rank: number, milliseconds: number): Promise<boolean>;
  /** Makes the sums that are under way fail, and all later ones. */
  abort(reason: string): void;
}

const GROUP_KEY = 1;
/** TensorFlow's TF_Code. */
const ABORTED = 10;

/** `addresses` has one entry for each rank. Call it before making any tensor that a sum will depend on. */
export function joinWorkerGroup(
  engine: Engine,
  addresses: readonly WorkerAddress[],
  rank: number,
): WorkerGroup {
  const { api, context } = engine.binding;
  const onCards = engine.device === 'gpu';
  if (onCards) openNccl(addresses);
  // gRPC would send the gradients through any proxy that the environment names.
  setNativeVariable('no_grpc_proxy', addresses.map(({ host }) => host).join(), { overwrite: true });
  const { host, port } = addresses[rank];
  const server = serverDef(
    addresses.map((each) => `${each.host}:${each.port}`),
    rank,
    configProto(engine),
  );
  listeningOn(host, port, () => {
    try {
      api.TFE_EnableCollectiveOps(context, server, server.length);
    } catch (error) {
      throw new EnvironmentError(`TensorFlow cannot listen on ${host}:${port}: ${messageOf(error)}`);
    }
  });

  const reduce = (x: Tensor): Tensor =>
    engine.native([x], ({ op, ints }, [values]) => {
      // An instance key may be used again only for the same shape, so a flat tensor's size serves as its key.
      const keys = [ints(addresses.length), ints(GROUP_KEY), ints(x.size)];
      const total = op('CollectiveReduceV2', [op('Reshape', [values, ints([x.size])]), ...keys], {
        merge_op: 'Add',
        final_op: 'Id',
        communication_hint: onCards ? 'nccl' : 'ring',
        Nordering_token: 0,
      });
      return [op('Reshape', [total, ints(x.shape)])];
    })[0];
  return {
    rank,
    size: addresses.length,
    sum: (x) =>
      differentiable(engine, [x], (x) => ({
        value: reduce(x),
        saved: [],
        gradients: (dy) => [engine.tf.clone(dy)],
      })),
    answers: (peer, milliseconds) =>
      api.inBackground('TFE_CollectiveOpsCheckPeerHealth', context, taskName(peer), milliseconds).then(
        () => true,
        () => false,
      ),
    abort: (reason) => {
      const status = api.TF_NewStatus();
      api.TF_SetStatus(status, ABORTED, reason);
      api.TFE_AbortCollectiveOps(context, status);
      api.TF_DeleteStatus(status);
    },
  };
}

function openNccl(addresses: readonly WorkerAddress[]): void {
  const problem = loadCudaLibraries(NCCL_LIBRARY);
  if (problem) throw new EnvironmentError(`Workers on GPUs need NCCL: ${problem}.`);
  // NCCL opens sockets of its own.
  if (addresses.every(({ host }) => host.startsWith('127.'))) {
    setNativeVariable('NCCL_SOCKET_IFNAME', '=lo', { overwrite: true });
    setNativeVariable('NCCL_IB_DISABLE', '1', { overwrite: true });
  }
}
