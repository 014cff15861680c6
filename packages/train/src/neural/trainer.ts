// One optimisation step over explicit state. A batch in one chunk is one compiled function. Under XLA that includes the
// optimiser. Otherwise all shapes of batch share one optimiser, which saves compiling and keeping it for each.
//
// A batch in several chunks uses gradient caching (Gao et al. 2021): embed every chunk, differentiate the loss
// at the vectors, then embed each chunk again with the same dropout masks and push its share of that gradient
// through. Memory is that of one chunk, and the gradients are those of the whole batch.
//
// Several workers each hold the whole state and embed their own part of the batch. They exchange the vectors, so
// that the loss sees the whole batch, and then add up their gradients and all make the same update.
import { setImmediate } from 'node:timers/promises';
import {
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
import type { WorkerGroup } from '@parlance/engine/internal';
import type { PreparedBatch, Span } from './batches.js';
import { sumEach } from './exchange.js';
import { ENCODER, type Objective, gradientsOf, ownedBy, prefixed } from './objective.js';
import {
  type OptimiserSettings,
  type OptimiserState,
  initialState,
  stepScalars,
  update,
} from './optimiser.js';

export interface StepSettings {
  /** Counts from 1. */
  step: number;
  rate: number;
  /** A 31-bit number that decides the dropout masks. */
  seed: number;
  signal?: AbortSignal;
}

export interface TrainerOptions extends CompileOptions {
  group?: WorkerGroup;
}

/** `loss`, each loss by its name, and `gradient_norm`. */
export type StepResult = Record<string, number>;

/** `report` holds the values of a `StepResult`. */
type Updated = { state: OptimiserState; report: Tensor };
type Chunk = { inputs: Tensors; seed: Tensor };
type Labelled = { targets: Tensors; lossSeed: Tensor };
type Parameters = { weights: Tensors; frozen: Tensors };
type Differentiated = { losses: Tensor; gradients: Tensors };
type Whole = Compiled<
  { state: OptimiserState; frozen: Tensors; scalars: Tensors } & Chunk & Labelled,
  Updated | Differentiated
>;

export class Trainer {
  #state: OptimiserState;
  readonly #frozen: Tensors;
  /** Of the steps whose results have not been read yet. */
  #reports: Tensor[] = [];
  /** By the place of this worker's chunk in the batch. */
  readonly #wholeSteps = new Map<string, Whole>();
  readonly #embed: Compiled<Parameters & Chunk, Tensor>;
  readonly #atVectors: Compiled<{ weights: Tensors; vectors: Tensor } & Labelled, Differentiated>;
  readonly #accumulate: Compiled<Parameters & Chunk & { gradients: Tensors; atVectors: Tensor }, Tensors>;
  readonly #sum: Compiled<Tensors, Tensors>;
  readonly #apply: Compiled<{ state: OptimiserState; scalars: Tensors } & Differentiated, Updated>;

  constructor(
    private readonly engine: Engine,
    private readonly objective: Objective,
    private readonly optimiser: OptimiserSettings,
    private readonly options: TrainerOptions = {},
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

    this.#embed = compile(
      engine,
      ({ weights, frozen, inputs, seed }) => objective.encode({ ...weights, ...frozen }, inputs, seed),
      options,
    );
    this.#atVectors = compile(
      engine,
      ({ weights, vectors, targets, lossSeed }) =>
        this.#differentiate({ ...weights, vectors }, () =>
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
    // Compiled in every mode, so that JavaScript can notice a lost worker while it waits for the others.
    this.#sum = compile(engine, (tensors) => sumEach(tf, options.group, tensors));
    this.#apply = compile(engine, (input) => this.#update(input), options);
  }

  /** Takes a step without reading its result, which would wait for the device. If it throws, nothing has changed. */
  async submit(batch: PreparedBatch, { step, rate, seed, signal }: StepSettings): Promise<void> {
    const { tf } = this.engine;
    const { mode, group } = this.options;
    const numbers = Object.entries(stepScalars(this.optimiser, rate, step));
    const scalars = Object.fromEntries(numbers.map(([name, value]) => [name, tf.scalar(value)]));
    const labelled = { targets: toTensors(tf, batch.targets), lossSeed: tf.tensor1d([~seed, 0], 'int32') };
    const chunks = batch.chunks.map((inputs, index) => ({
      inputs: toTensors(tf, inputs),
      seed: tf.tensor1d([seed, batch.spans[index].first], 'int32'),
    }));
    try {
      const made =
        chunks.length === 1 && !(group && mode === 'eager')
          ? await this.#wholeStep(batch).inBackground({
              state: this.#state,
              frozen: this.#frozen,
              scalars,
              ...chunks[0],
              ...labelled,
            })
          : await this.#cachedStep(batch, chunks, labelled, scalars, signal);
      const { state, report } =
        'report' in made
          ? made
          : await this.#apply
              .inBackground({ state: this.#state, scalars, ...made })
              .finally(() => tf.dispose(made));
      tf.dispose(this.#state);
      this.#state = state;
      this.#reports.push(report);
    } finally {
      tf.dispose([scalars, labelled, ...chunks]);
    }
  }

  /** The results of the steps since the last call. It waits for the device. */
  collect(): StepResult[] {
    const names = ['loss', ...this.objective.losses.map(({ name }) => name), 'gradient_norm'];
    return this.#reports.splice(0).map((report) => {
      const values = report.dataSync();
      report.dispose();
      return Object.fromEntries(names.map((name, index) => [name, values[index]]));
    });
  }

  async step(batch: PreparedBatch, settings: StepSettings): Promise<StepResult> {
    await this.submit(batch, settings);
    return this.collect().at(-1)!;
  }

  #wholeStep({ size, spans: [span] }: PreparedBatch): Whole {
    const { engine, objective, options } = this;
    const { group } = options;
    const key = `${span.first} ${span.count} ${size}`;
    const whole: Whole =
      this.#wholeSteps.get(key) ??
      compile(
        engine,
        ({ state, frozen, scalars, inputs, seed, targets, lossSeed }): Updated | Differentiated => {
          const { losses, gradients } = this.#differentiate(state.weights, () => {
            const own = objective.encode({ ...state.weights, ...frozen }, inputs, seed);
            const vectors = group ? group.sum(this.#inPlace([own], [span], size)) : own;
            return objective.lossValues(state.weights, vectors, targets, lossSeed);
          });
          const summed = { losses, gradients: sumEach(engine.tf, group, gradients) };
          return options.mode === 'xla' ? this.#update({ state, scalars, ...summed }) : summed;
        },
        options,
      );
    this.#wholeSteps.set(key, whole);
    return whole;
  }

  async #cachedStep(
    { size, spans }: PreparedBatch,
    chunks: Chunk[],
    labelled: Labelled,
    scalars: Tensors,
    signal?: AbortSignal,
  ): Promise<Updated> {
    const { tf } = this.engine;
    const parameters = { weights: this.#state.weights, frozen: this.#frozen };
    const held: (Tensor | Tensors)[] = [];
    const hold = <Made extends Tensor | Tensors>(made: Made): Made => (held.push(made), made);
    const summed = async (own: Tensors): Promise<Tensors> =>
      this.options.group ? hold(await this.#sum.inBackground(own)) : own;
    const letSignalsIn = (): Promise<void> => setImmediate().then(() => signal?.throwIfAborted());
    try {
      const embedded: Tensor[] = [];
      for (const chunk of chunks) {
        embedded.push(hold(await this.#embed.inBackground({ ...parameters, ...chunk })));
        await letSignalsIn();
      }
      const { vectors } = await summed({
        vectors: hold(tf.tidy(() => this.#inPlace(embedded, spans, size))),
      });
      const first = await this.#atVectors.inBackground({ weights: parameters.weights, vectors, ...labelled });
      held.push(first.losses, first.gradients);
      const { vectors: atAllVectors, ...ofLosses } = first.gradients;
      let gradients: Tensors = ofLosses;
      for (const [index, chunk] of chunks.entries()) {
        const { first: start, count } = spans[index];
        const filler = embedded[index].shape[0] - count;
        const atVectors = hold(
          tf.tidy(() =>
            tf.pad(tf.slice(atAllVectors, start, count), [
              [0, filler],
              [0, 0],
            ]),
          ),
        );
        const sums = hold(
          await this.#accumulate.inBackground({ ...parameters, ...chunk, gradients, atVectors }),
        );
        tf.dispose(gradients);
        gradients = sums;
        await letSignalsIn();
      }
      return await this.#apply.inBackground({
        state: this.#state,
        scalars,
        losses: first.losses,
        gradients: await summed(gradients),
      });
    } finally {
      tf.dispose(held);
    }
  }

  /** [size, dimension]: the chunks' vectors at their places in the batch, and zeros at the other workers'. */
  #inPlace(embedded: Tensor[], spans: Span[], size: number): Tensor {
    const { tf } = this.engine;
    if (spans.length === 0) return tf.zeros([size, this.objective.network.dimension]);
    const own = tf.concat(embedded.map((vectors, index) => tf.slice(vectors, 0, spans[index].count)));
    const before = spans[0].first;
    return tf.pad(own, [
      [before, size - before - own.shape[0]],
      [0, 0],
    ]);
  }

  /** Every worker gets the losses' own gradients in full, so only the first one's go into the sum. */
  #differentiate(named: Tensors, compute: () => Tensor): Differentiated {
    const { losses, gradients } = this.objective.differentiate(named, compute);
    if (this.options.group?.rank) {
      for (const name of Object.keys(this.#state.weights))
        if (!name.startsWith(`${ENCODER}/`)) gradients[name] = this.engine.tf.zerosLike(gradients[name]);
    }
    return { losses, gradients };
  }

  #update(input: { state: OptimiserState; scalars: Tensors } & Differentiated): Updated {
    const { tf } = this.engine;
    const { state, gradientNorm } = update(tf, this.optimiser, input, (name) =>
      this.objective.rateFactor(name),
    );
    return { state, report: tf.concat([input.losses, tf.reshape(gradientNorm, [1])]) };
  }

  /** Gives every worker the first one's state. All of them must call it. */
  async shareState(): Promise<void> {
    const { tf } = this.engine;
    const isFirst = this.options.group?.rank === 0;
    for (const tensors of Object.values(this.#state)) {
      const names = Object.keys(tensors);
      if (names.length === 0) continue;
      const own = Object.fromEntries(
        names.map((name) => [name, (isFirst ? tf.clone : tf.zerosLike)(tensors[name])]),
      );
      const shared = await this.#sum.inBackground(own).finally(() => tf.dispose(own));
      tf.dispose(tensors);
      Object.assign(tensors, shared);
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
      const restored = toTensors(tf, completed(ownedBy(group, saved), toWeights(tensors)));
      tf.dispose(tensors);
      for (const name of Object.keys(tensors)) tensors[name] = restored[name];
    }
  }

  dispose(): void {
    this.engine.tf.dispose([this.#state, this.#frozen, this.#reports]);
    const others = [this.#embed, this.#atVectors, this.#accumulate, this.#sum, this.#apply];
    for (const compiled of [...this.#wholeSteps.values(), ...others]) compiled.dispose();
  }
}

/** A table can have gained rows since an earlier version saved it. Those rows keep their `fresh` values. */
export function completed(saved: Weights, fresh: Weights): Weights {
  return Object.fromEntries(
    Object.entries(saved).map(([name, weight]) => {
      if (!(weight.shape[0] < fresh[name]?.shape[0])) return [name, weight];
      const values = fresh[name].values.slice();
      values.set(weight.values);
      return [name, { shape: fresh[name].shape, values }];
    }),
  );
}
