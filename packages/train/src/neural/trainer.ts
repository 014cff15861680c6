// One optimisation step over explicit state. A batch in one chunk is one compiled function, optimiser included.
//
// A batch in several chunks uses gradient caching (Gao et al. 2021): embed every chunk, differentiate the loss
// at the vectors, then embed each chunk again with the same dropout masks and push its share of that gradient
// through. Memory is that of one chunk, and the gradients are those of the whole batch.
import { setImmediate } from 'node:timers/promises';
import {
  type Arrays,
  type CompileOptions,
  type Compiled,
  type Engine,
  type Tensor,
  type Tensors,
  type Weights,
  compile,
  toTensors,
  toWeights,
} from '@parlance/engine';
import { ENCODER, type Objective, gradientsOf, ownedBy, prefixed } from './objective.js';
import {
  type OptimiserSettings,
  type OptimiserState,
  initialState,
  stepScalars,
  update,
} from './optimiser.js';

export interface PreparedBatch {
  chunks: Arrays[];
  targets: Arrays;
}

export interface StepSettings {
  /** Counts from 1. */
  step: number;
  rate: number;
  /** A 31-bit number that decides the dropout masks. */
  seed: number;
  signal?: AbortSignal;
}

/** `loss`, each loss by its name, and `gradient_norm`. */
export type StepResult = Record<string, number>;

type Updated = { state: OptimiserState; gradientNorm: Tensor; losses: Tensor };
type Chunk = { inputs: Tensors; seed: Tensor };
type Labelled = { targets: Tensors; lossSeed: Tensor };
type Parameters = { weights: Tensors; frozen: Tensors };

/** Each pass of a step draws its masks from its own range of this many seeds. */
const MASKS_PER_PASS = 4096;

export class Trainer {
  #state: OptimiserState;
  readonly #frozen: Tensors;
  readonly #whole: Compiled<
    { state: OptimiserState; frozen: Tensors; scalars: Tensors } & Chunk & Labelled,
    Updated
  >;
  readonly #embed: Compiled<Parameters & Chunk, Tensor>;
  readonly #atVectors: Compiled<
    { weights: Tensors; vectors: Tensor } & Labelled,
    { losses: Tensor; gradients: Tensors }
  >;
  readonly #accumulate: Compiled<Parameters & Chunk & { gradients: Tensors; atVectors: Tensor }, Tensors>;
  readonly #apply: Compiled<
    { state: OptimiserState; gradients: Tensors; scalars: Tensors },
    Omit<Updated, 'losses'>
  >;

  constructor(
    private readonly engine: Engine,
    private readonly objective: Objective,
    private readonly optimiser: OptimiserSettings,
    options: CompileOptions = {},
  ) {
    const { tf } = engine;
    const weights = Object.entries(objective.initialWeights());
    const having = (isFrozen: boolean): Tensors =>
      toTensors(
        tf,
        Object.fromEntries(weights.filter(([name]) => (objective.rateFactor(name) === 0) === isFrozen)),
      );
    this.#frozen = having(true);
    this.#state = initialState(tf, optimiser, having(false));
    const apply = (input: {
      state: OptimiserState;
      gradients: Tensors;
      scalars: Tensors;
    }): Omit<Updated, 'losses'> => update(tf, optimiser, input, (name) => objective.rateFactor(name));

    this.#whole = compile(
      engine,
      ({ state, frozen, scalars, inputs, seed, targets, lossSeed }) => {
        const { losses, gradients } = objective.differentiate(state.weights, () =>
          objective.lossValues(
            state.weights,
            objective.encode({ ...state.weights, ...frozen }, inputs, seed),
            targets,
            lossSeed,
          ),
        );
        return { ...apply({ state, gradients, scalars }), losses };
      },
      options,
    );
    this.#embed = compile(
      engine,
      ({ weights, frozen, inputs, seed }) => objective.encode({ ...weights, ...frozen }, inputs, seed),
      options,
    );
    this.#atVectors = compile(
      engine,
      ({ weights, vectors, targets, lossSeed }) =>
        objective.differentiate({ ...weights, vectors }, () =>
          objective.lossValues(weights, vectors, targets, lossSeed),
        ),
      options,
    );
    this.#accumulate = compile(
      engine,
      ({ weights, frozen, inputs, seed, gradients, atVectors }) => {
        const own = prefixed(ENCODER, ownedBy(ENCODER, weights));
        const added = gradientsOf(tf, own, () =>
          tf.sum(tf.mul(objective.encode({ ...weights, ...frozen }, inputs, seed), atVectors)),
        );
        return {
          ...gradients,
          ...Object.fromEntries(Object.keys(own).map((name) => [name, tf.add(gradients[name], added[name])])),
        };
      },
      options,
    );
    this.#apply = compile(engine, apply, options);
  }

  /** If it throws, or the loss is not finite, the state is as it was before. */
  async step(batch: PreparedBatch, { step, rate, seed, signal }: StepSettings): Promise<StepResult> {
    const { tf } = this.engine;
    const seedOf = (pass: number): Tensor => tf.tensor1d([seed, pass * MASKS_PER_PASS], 'int32');
    const numbers = Object.entries(stepScalars(this.optimiser, rate, step));
    const scalars = Object.fromEntries(numbers.map(([name, value]) => [name, tf.scalar(value)]));
    const labelled = { targets: toTensors(tf, batch.targets), lossSeed: seedOf(0) };
    const chunks = batch.chunks.map((inputs, index) => ({
      inputs: toTensors(tf, inputs),
      seed: seedOf(index + 1),
    }));
    try {
      const { state, losses, gradientNorm } =
        chunks.length === 1
          ? this.#whole({ state: this.#state, frozen: this.#frozen, scalars, ...chunks[0], ...labelled })
          : await this.#cachedStep(chunks, labelled, scalars, signal);
      const names = ['loss', ...this.objective.losses.map(({ name }) => name), 'gradient_norm'];
      const values = [...losses.dataSync(), ...gradientNorm.dataSync()];
      const isFinite = values.every(Number.isFinite);
      tf.dispose([losses, gradientNorm, isFinite ? this.#state : state]);
      if (isFinite) this.#state = state;
      return Object.fromEntries(names.map((name, index) => [name, values[index]]));
    } finally {
      tf.dispose([scalars, labelled, ...chunks]);
    }
  }

  async #cachedStep(
    chunks: Chunk[],
    labelled: Labelled,
    scalars: Tensors,
    signal?: AbortSignal,
  ): Promise<Updated> {
    const { tf } = this.engine;
    const parameters = { weights: this.#state.weights, frozen: this.#frozen };
    const held: { vectors: Tensor[]; atVectors: Tensor[]; gradients: Tensors; losses: Tensor[] } = {
      vectors: [],
      atVectors: [],
      gradients: {},
      losses: [],
    };
    const letSignalsIn = (): Promise<void> => setImmediate().then(() => signal?.throwIfAborted());
    try {
      for (const chunk of chunks) {
        held.vectors.push(this.#embed({ ...parameters, ...chunk }));
        await letSignalsIn();
      }
      Object.assign(
        held,
        tf.tidy(() => {
          const first = this.#atVectors({
            weights: parameters.weights,
            vectors: tf.concat(held.vectors),
            ...labelled,
          });
          const { vectors, ...gradients } = first.gradients;
          return {
            losses: [first.losses],
            gradients,
            atVectors: tf.split(
              vectors,
              held.vectors.map(({ shape }) => shape[0]),
            ),
          };
        }),
      );
      for (const [index, chunk] of chunks.entries()) {
        const sums = this.#accumulate({
          ...parameters,
          ...chunk,
          gradients: held.gradients,
          atVectors: held.atVectors[index],
        });
        tf.dispose(held.gradients);
        held.gradients = sums;
        await letSignalsIn();
      }
      return {
        ...this.#apply({ state: this.#state, gradients: held.gradients, scalars }),
        losses: tf.clone(held.losses[0]),
      };
    } finally {
      tf.dispose(held);
    }
  }

  /** The weights that make the model: the moving average if there is one. Frozen weights are left out. */
  modelWeights(): Weights {
    return toWeights(this.optimiser.averaging > 0 ? this.#state.average : this.#state.weights);
  }

  /** Everything that a step changes. */
  save(): Weights {
    const groups = Object.entries(this.#state).map(([group, tensors]) => prefixed(group, toWeights(tensors)));
    return Object.assign({}, ...groups) as Weights;
  }

  restore(saved: Weights): void {
    const { tf } = this.engine;
    for (const [group, tensors] of Object.entries(this.#state)) {
      // Name by name, because the order of the weights decides the order of sums, and so the last bits.
      const restored = toTensors(tf, ownedBy(group, saved));
      tf.dispose(tensors);
      for (const name of Object.keys(tensors)) tensors[name] = restored[name];
    }
  }

  dispose(): void {
    this.engine.tf.dispose([this.#state, this.#frozen]);
    for (const compiled of [this.#whole, this.#embed, this.#atVectors, this.#accumulate, this.#apply])
      compiled.dispose();
  }
}
