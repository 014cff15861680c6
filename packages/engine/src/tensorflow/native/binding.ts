// The interface that tfjs-node-gpu's backend expects of its native add-on, over TensorFlow's C API.
// While a graph is being traced, ops are added to it instead of being run.
import { range } from '@parlance/core';
import { ATTRIBUTE, type Attribute, DTYPE, type NativeTensor, int64s, setAttribute } from './attributes.js';
import type { CApi, Pointer } from './c-api.js';
import { Graph } from './graph.js';
import { LANED_PREFIX, LANE_COUNT, type Lanes } from './lanes.js';

export class Binding {
  readonly TF_FLOAT = DTYPE.float32;
  readonly TF_INT32 = DTYPE.int32;
  readonly TF_INT64 = DTYPE.int64;
  readonly TF_BOOL = DTYPE.bool;
  readonly TF_COMPLEX64 = DTYPE.complex64;
  readonly TF_STRING = DTYPE.string;
  readonly TF_RESOURCE = DTYPE.resource;
  readonly TF_UINT8 = DTYPE.uint8;
  readonly TF_ATTR_STRING = ATTRIBUTE.string;
  readonly TF_ATTR_INT = ATTRIBUTE.int;
  readonly TF_ATTR_FLOAT = ATTRIBUTE.float;
  readonly TF_ATTR_BOOL = ATTRIBUTE.bool;
  readonly TF_ATTR_TYPE = ATTRIBUTE.type;
  readonly TF_ATTR_SHAPE = ATTRIBUTE.shape;

  readonly #handles = new Map<number, Pointer>();
  #lastId = 0;
  #graph: Graph | undefined;

  constructor(
    readonly api: CApi,
    readonly context: Pointer,
    /** TensorFlow's name of the card, if there is one. */
    private readonly card?: string,
    private readonly lanes?: Lanes,
  ) {}

  /** How many independent lanes of ops the caller is to trace. It is 1 unless the engine has some that `suit` it. */
  claimLanes(suit: (count: number) => boolean): number {
    const graph = this.#graph;
    if (!this.lanes || !graph || graph.allowsXla || !suit(LANE_COUNT)) return 1;
    graph.hasLanes = true;
    return LANE_COUNT;
  }

  /** The context that runs an op or a function. */
  contextOf(name: string): Pointer {
    return this.#lanesOf(name)?.context ?? this.context;
  }

  isUsingGpuDevice(): boolean {
    return this.card !== undefined;
  }

  /** Live native tensors, including those that `tf.memory()` cannot see. */
  getNumOfTensors(): number {
    return this.#handles.size;
  }

  newId(): number {
    return ++this.#lastId;
  }

  createTensor(shape: number[], dtype: number, values: ArrayBufferView): number {
    if (dtype === DTYPE.string) throw new Error('String tensors are not supported.');
    const { api } = this;
    const tensor = api.TF_AllocateTensor(dtype, int64s(shape), shape.length, values.byteLength);
    try {
      const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
      api.view(api.TF_TensorData(tensor), bytes.length).set(bytes);
      const handle = api.TFE_NewTensorHandle(tensor);
      // A weight that no step replaces would otherwise be copied to the card at every use.
      const isWeightLike = dtype === DTYPE.float32 && shape.length > 0 && !this.#graph;
      return this.#keep(this.card && isWeightLike ? this.#moveToCard(handle) : handle);
    } finally {
      api.TF_DeleteTensor(tensor);
    }
  }

  deleteTensor(id: number): void {
    const handle = this.#handles.get(id);
    if (this.#handles.delete(id)) this.api.TFE_DeleteTensorHandle(handle);
  }

  tensorDataSync(id: number): Float32Array | Int32Array | Uint8Array {
    const { buffer } = this.withHostTensor(id, (_, bytes) => bytes.slice());
    const { dtype } = this.describe(id);
    if (dtype === DTYPE.float32) return new Float32Array(buffer);
    if (dtype === DTYPE.int32) return new Int32Array(buffer);
    if (dtype === DTYPE.int64) return Int32Array.from(new BigInt64Array(buffer), Number);
    return new Uint8Array(buffer);
  }

  executeOp(name: string, attributes: Attribute[], inputs: number[], outputCount: number): NativeTensor[] {
    if (this.#graph) return this.#graph.add(name, attributes, inputs, outputCount);
    const op = this.#newOp(name, attributes, inputs);
    try {
      const outputs = new BigUint64Array(outputCount);
      this.api.TFE_Execute(op, outputs, Int32Array.of(outputCount));
      return this.#results(name, outputs);
    } finally {
      this.api.TFE_DeleteOp(op);
    }
  }

  /** Like `executeOp`, on another thread. */
  async executeInBackground(
    name: string,
    attributes: Attribute[],
    inputs: number[],
    outputCount: number,
  ): Promise<NativeTensor[]> {
    const op = this.#newOp(name, attributes, inputs);
    // Both are used after the call, which keeps them from being collected during it.
    const [outputs, count] = [new BigUint64Array(outputCount), Int32Array.of(outputCount)];
    try {
      await this.api.inBackground('TFE_Execute', op, outputs, count);
      return this.#results(name, outputs.subarray(0, count[0]));
    } finally {
      this.api.TFE_DeleteOp(op);
    }
  }

  /** Runs `build` with every op going into a new graph, which lasts until `build` returns. */
  trace<T>(build: (graph: Graph) => T): T {
    if (this.#graph) throw new Error('A compiled function cannot be called while another is being traced.');
    const graph = (this.#graph = new Graph(this));
    try {
      return build(graph);
    } finally {
      this.#graph = undefined;
      graph.dispose();
    }
  }

  describe(id: number): NativeTensor {
    const { api } = this;
    const handle = this.#handle(id);
    const shape = range(api.TFE_TensorHandleNumDims(handle)).map((axis) =>
      api.TFE_TensorHandleDim(handle, axis),
    );
    return { id, shape, dtype: api.TFE_TensorHandleDataType(handle) };
  }

  /** TensorFlow's name of the device whose memory holds the tensor. */
  deviceOf(id: number): string {
    return this.api.TFE_TensorHandleBackingDeviceName(this.#handle(id));
  }

  /** Lends `use` the TF_Tensor behind `id` and its bytes. */
  withHostTensor<T>(id: number, use: (tensor: Pointer, bytes: Uint8Array) => T): T {
    const { api } = this;
    const tensor = api.TFE_TensorHandleResolve(this.#handle(id));
    try {
      return use(tensor, api.view(api.TF_TensorData(tensor), api.TF_TensorByteSize(tensor)));
    } finally {
      api.TF_DeleteTensor(tensor);
    }
  }

  #newOp(name: string, attributes: Attribute[], inputs: number[]): Pointer {
    const { api } = this;
    const lanes = this.#lanesOf(name);
    const op = api.TFE_NewOp(this.contextOf(name), name);
    try {
      for (const id of inputs) {
        const handle = lanes?.detached(this.#handle(id)) ?? this.#handle(id);
        api.TFE_OpAddInput(op, handle);
        if (lanes) api.TFE_DeleteTensorHandle(handle); // The op keeps it alive.
      }
      for (const attribute of attributes) setAttribute(api, 'TFE_Op', op, attribute);
      return op;
    } catch (error) {
      api.TFE_DeleteOp(op);
      throw error;
    }
  }

  #results(name: string, outputs: BigUint64Array): NativeTensor[] {
    const lanes = this.#lanesOf(name);
    return [...outputs].map((output) => {
      const handle = lanes?.detached(output) ?? output;
      if (lanes) this.api.TFE_DeleteTensorHandle(output);
      return this.describe(this.#keep(handle));
    });
  }

  #lanesOf(name: string): Lanes | undefined {
    return name.startsWith(LANED_PREFIX) ? this.lanes : undefined;
  }

  #moveToCard(handle: Pointer): Pointer {
    try {
      return this.api.TFE_TensorHandleCopyToDevice(handle, this.context, this.card);
    } finally {
      this.api.TFE_DeleteTensorHandle(handle);
    }
  }

  #keep(handle: Pointer): number {
    const id = this.newId();
    this.#handles.set(id, handle);
    return id;
  }

  #handle(id: number): Pointer {
    const handle = this.#handles.get(id);
    if (handle !== undefined) return handle;
    throw new Error(
      'This tensor has no values: it was disposed, or made inside a compiled function, where values cannot be read.',
    );
  }
}
