import { execFileSync } from 'node:child_process';
import { Random, range } from '@parlance/core';
import { expect, test } from 'vitest';
import { PYTHON } from '../../../tools/testing/index.js';
import { openMlpTrainer } from '../src/scorers/mlp-step.js';
import { largestGap } from './arrays.js';

const SCIKIT_LEARN = `
import json, sys, numpy as np
from sklearn.neural_network import MLPClassifier
given = json.load(sys.stdin)
start, units = given["initial"], len(given["initial"]["output"])
head = MLPClassifier((units,), alpha=0.1, learning_rate_init=0.01, shuffle=False)
head.partial_fit(*given["batches"][0], classes=[0, 1])
del head._optimizer
head.coefs_ = [np.reshape(start["hidden"], (-1, units)), np.reshape(start["output"], (-1, 1))]
head.intercepts_ = [np.array(start["hiddenBias"]), np.array(start["outputBias"])]
losses = [head.partial_fit(*batch).loss_ for batch in given["batches"]]
print(json.dumps([losses, np.concatenate([part.ravel() for part in head.coefs_ + head.intercepts_]).tolist()]))`;

test.skipIf(!PYTHON).each(['onnx', 'tensorflow'])(
  "on %s the head follows scikit-learn's steps, over batches of two sizes",
  async (runtime) => {
    const random = new Random(3);
    const draw = (length) => new Float32Array(length).map(() => random.uniform() - 0.5);
    const initial = {
      hidden: { shape: [14, 40], values: draw(560) },
      output: { shape: [40, 1], values: draw(40) },
      hiddenBias: { shape: [40], values: draw(40) },
      outputBias: { shape: [1], values: draw(1) },
    };
    const vector = () => draw(7).map((value) => (value < -0.3 ? 0 : value));
    const pairs = range(20).map((index) => ({ left: vector(), right: vector(), same: index % 3 === 0 }));
    const batches = range(30).map((step) => (step % 2 ? pairs.slice(0, 13) : pairs.slice(13)));
    const input = JSON.stringify({
      initial: Object.fromEntries(Object.entries(initial).map(([name, { values }]) => [name, [...values]])),
      batches: batches.map((batch) => [
        batch.map(({ left, right }) => [...left, ...right]),
        batch.map(({ same }) => Number(same)),
      ]),
    });
    const [losses, weights] = JSON.parse(execFileSync(PYTHON, ['-c', SCIKIT_LEARN], { input }));

    const trainer = await openMlpTrainer(
      initial,
      { penalty: 0.1, learningRate: 0.01 },
      { runtime, threads: 1 },
    );
    for (const [step, batch] of batches.entries())
      expect(await trainer.step(batch)).toBeCloseTo(losses[step], 5);
    const trained = trainer.weights();
    expect(
      largestGap(
        Object.keys(initial).flatMap((name) => [...trained[name].values]),
        weights,
      ),
    ).toBeLessThan(1e-4);
    await trainer.dispose();
  },
);
