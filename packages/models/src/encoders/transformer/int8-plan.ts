// What the engine needs to run a transformer's dense layers in 8-bit integers.
import { Random, chunks, range } from '@parlance/core';
import type { Int8Plan } from '@parlance/engine/network';
import type { TransformerSettings } from './settings.js';
import type { Tokenizer } from './tokenizer.js';

const SAMPLE = [
  'yeah',
  'Uh-huh.',
  'oh okay right',
  'Really? No!',
  'well i i mean you know we had um two of them back then',
  "So, uh, I don't think that's what they wanted, was it?",
  'and then my sister she moved out there about nineteen eighty five and [laughter] she never came back',
  'Thanks for calling. Could you give me the number on your last bill, please? It starts with 4-0-7.',
  "but it's like if you if you don't pay for the schools now then you're just gonna pay for it later on and i guess " +
    "that's kind of what bothers me about the whole thing because nobody seems to want to talk about it",
  '"The committee met on Tuesday," she wrote; its report (see page 12) recommends three changes to the law.',
];

export function int8Plan({ config, maxTokens }: TransformerSettings, tokenizer: Tokenizer): Int8Plan {
  // Random tokens stand in for the words and scripts that the sample lacks.
  const random = new Random(0, 'int8 sample');
  const [opening, closing] = tokenizer.encode('', maxTokens);
  const noise = chunks(
    range(256).map(() => random.below(config.vocabularySize)),
    Math.min(maxTokens - 2, 32),
  );
  const sequences = [
    ...SAMPLE.map((text) => tokenizer.encode(text, maxTokens)),
    ...noise.map((ids) => [opening, ...ids, closing]),
  ];
  return {
    samples: sequences.map((ids) => ({ ids: { shape: [1, ids.length], values: Int32Array.from(ids) } })),
    // These cause half of the squared error, and take little of the time.
    spared: range(config.layers >> 2).map((layer) => `layers.${layer}.feedForward.output.kernel`),
  };
}
