// Asks TensorFlow's kernel registry whether a graph node can run on a GPU. The CUDA build answers without a card.
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import type { CompileOptions, Engine } from '@parlance/engine';

export type GraphNode = Parameters<NonNullable<CompileOptions['onTrace']>>[0][number];

/** A DEFAULT kernel serves every device. */
const GPU_DEVICE_TYPES = ['GPU', 'DEFAULT'];

interface Kernel {
  device: string;
  /** The data types that it accepts, by attribute. */
  constraints: { attribute: string; types: number[] }[];
}

/** The values of one length-delimited field of a protocol buffer. */
function fields(message: Uint8Array, wanted: number): Uint8Array[] {
  const reader = new BinaryReader(message);
  const values: Uint8Array[] = [];
  while (reader.pos < reader.len) {
    const [field, wireType] = reader.tag();
    if (field === wanted && wireType === WireType.LengthDelimited) values.push(reader.bytes());
    else reader.skip(wireType);
  }
  return values;
}

/** Field numbers are those of kernel_def.proto and attr_value.proto. */
function kernelsOf({ binding: { api } }: Engine, op: string): Kernel[] {
  const buffer = api.TF_GetRegisteredKernelsForOp(op);
  const [data, length] = new BigUint64Array(api.view(buffer, 16).slice().buffer);
  const kernelList = api.view(data, Number(length)).slice();
  api.TF_DeleteBuffer(buffer);
  const text = ([bytes]: Uint8Array[]): string => Buffer.from(bytes).toString();
  return fields(kernelList, 1).map((kernel) => ({
    device: text(fields(kernel, 2)),
    constraints: fields(kernel, 3).map((constraint) => {
      const [list] = fields(fields(constraint, 2)[0], 1);
      // Packed varints, and every type is below 128.
      return {
        attribute: text(fields(constraint, 1)),
        types: fields(list, 6).flatMap((packed) => [...packed]),
      };
    }),
  }));
}

/** Collects the traced nodes that no GPU kernel accepts, as "Op T=3" with TensorFlow's numbers for types. */
export class KernelCheck {
  readonly ops = new Set<string>();
  readonly unsupported = new Set<string>();
  readonly #kernels = new Map<string, Kernel[]>();

  constructor(private readonly engine: Engine) {}

  readonly onTrace = (nodes: readonly GraphNode[]): void => {
    for (const { op, typeOf } of nodes) {
      this.ops.add(op);
      const kernels =
        this.#kernels.get(op) ??
        kernelsOf(this.engine, op).filter(({ device }) => GPU_DEVICE_TYPES.includes(device));
      this.#kernels.set(op, kernels);
      const accepts = ({ constraints }: Kernel): boolean =>
        constraints.every(({ attribute, types }) => types.includes(typeOf(attribute)));
      if (kernels.some(accepts)) continue;
      const types = kernels[0]?.constraints.map(({ attribute }) => `${attribute}=${typeOf(attribute)}`) ?? [];
      this.unsupported.add([op, ...types].join(' '));
    }
  };
}
