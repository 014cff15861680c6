// A speech benchmark's config: transcription styles, trials, models, and the experiments that each model is in.
import { NORMALISATIONS } from '@parlance/data';
import { z } from 'zod';
import { type Locate, commonShape, modelShape, named, pathsSchema } from '../config-parts.js';

const EXPERIMENTS = ['out-of-the-box', 'fine-tuning', 'pre-training', 'length'] as const;
export type Experiment = (typeof EXPERIMENTS)[number];

const count = z.int().min(1);

const styleSchema = (locate: Locate) =>
  z.strictObject({
    label: z.string().min(1).optional(),
    /** By default, the config's. */
    data: pathsSchema(locate).optional(),
    format: z.string().optional(),
    normalisation: z.enum(NORMALISATIONS).default('none'),
  });

const trialsSchema = (locate: Locate) =>
  z.strictObject({
    /** `paper` is the paper's capped draw, on any corpus. `fisher` also redraws its split from Fisher's tables. */
    protocol: z.enum(['balanced', 'paper', 'fisher']).default('balanced'),
    maxPerSpeaker: count.optional(),
    match: z.array(z.enum(['gender', 'role'])).default([]),
    /** The paper's *_trials_info*.json, or CSV files named by split. They decide the split too. */
    lists: pathsSchema(locate).optional(),
  });

const modelSchema = (locate: Locate) =>
  z.strictObject({
    ...modelShape(locate),
    /** The style on which the recipe is trained, once. By default it is trained anew for each style. */
    trainOn: z.string().optional(),
    /** `head` fits the MLP on frozen vectors. `refit` fits the recipe again on the training trials' documents. */
    fineTune: z.enum(['head', 'refit']).default('head'),
    experiments: z.array(z.enum(EXPERIMENTS)).min(1).default(['out-of-the-box', 'fine-tuning']),
  });

export const speechSchema = (locate: Locate) =>
  z
    .strictObject({
      kind: z.literal('speech'),
      ...commonShape(locate),
      skipUtterances: z.int().min(0).default(5),
      styles: named(styleSchema(locate)).prefault({ text: {} }),
      trials: trialsSchema(locate).prefault({}),
      models: named(modelSchema(locate)),
      head: z.strictObject({ units: count.max(4096).default(100), epochs: count.default(800) }).prefault({}),
      length: z
        .strictObject({
          utterances: z.array(count).max(20).default([25, 75, 135]),
          /** The first so many utterances are compared with the last, in transcripts of at least twice as many. */
          ends: count.default(50),
          /** By default, all. */
          styles: z.array(z.string()).optional(),
        })
        .prefault({}),
      nounOverlap: z.boolean().default(true),
    })
    .superRefine(({ styles, models, length }, context) => {
      const refuse = (message: string, ...path: string[]): void =>
        context.addIssue({ code: 'custom', message, path });
      const checkStyle = (style: string, ...path: string[]): void => {
        if (Object.hasOwn(styles, style)) return;
        refuse(`there is no style "${style}". Use ${Object.keys(styles).join(', ')}`, ...path);
      };
      for (const style of length.styles ?? []) checkStyle(style, 'length', 'styles');
      for (const [name, { trainOn, fineTune, recipe }] of Object.entries(models)) {
        if (trainOn !== undefined) checkStyle(trainOn, 'models', name, 'trainOn');
        if (fineTune === 'refit' && !recipe) refuse('refit needs a recipe', 'models', name, 'fineTune');
      }
    });

export type SpeechConfig = z.output<ReturnType<typeof speechSchema>>;
