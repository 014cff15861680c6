// The one schema that every recipe is checked by.
import { isDeepStrictEqual } from 'node:util';
import { NORMALISATIONS, type Normalisation } from '@parlance/data';
import { MAX_MEMBERS, PLUGIN } from '@parlance/models/internal';
import { z } from 'zod';
import { type CalibrationSettings, calibrationSchema } from '../calibration/fit-calibration.js';
import { neuralRecipeShape } from '../neural/schema.js';
import { type PhraseSettings, phrasesSchema } from '../phrases/settings.js';
import { type ScorerSettings, scorerSchema } from '../scorers/registry.js';
import { type EncoderSettings, defaultScorerOf, encoderSchema, isNeuralEncoder } from './parts.js';

export type NeuralSettings = z.output<z.ZodObject<typeof neuralRecipeShape>>;

/** A model that is already trained, as a member of a fusion. */
export interface TrainedMember {
  model: string;
}

/** A checked recipe with every default filled in. It has an encoder and a scorer, or members. */
export interface Recipe extends Partial<NeuralSettings> {
  name: string;
  description?: string;
  normalisation: Normalisation;
  encoder?: EncoderSettings;
  scorer?: ScorerSettings;
  members?: (Recipe | TrainedMember)[];
  weights?: number[];
  lines?: boolean;
  phrases?: PhraseSettings;
  properNames?: 'kept' | 'dropped';
  notes?: string;
  ensemble: number;
  calibration: CalibrationSettings;
}

const NEURAL_KEYS = Object.keys(neuralRecipeShape) as (keyof NeuralSettings)[];

const recipeShape = {
  name: z.string().min(1).max(200).default('model').describe("The model's name. By default, the file's."),
  description: z.string().max(2000).optional(),
  notes: z
    .string()
    .max(20_000)
    .optional()
    .describe('Markdown for the model card, such as sources and terms. Models built on this one keep it.'),
  properNames: z
    .enum(['kept', 'dropped'])
    .optional()
    .describe('`dropped` keeps words that are written with a capital out of a stylometric model.'),
  normalisation: z
    .enum(NORMALISATIONS)
    .default('none')
    .describe('How text is rewritten before it is encoded.'),
  encoder: encoderSchema.optional(),
  scorer: scorerSchema.optional(),
  weights: z
    .array(z.number().positive())
    .max(MAX_MEMBERS)
    .optional()
    .describe("The weights of the members' scores. By default they are fitted on dev."),
  lines: z
    .boolean()
    .optional()
    .describe('Also read how lines begin and end, where both texts are cut as the training texts were.'),
  phrases: phrasesSchema
    .optional()
    .describe(
      'Also score the rare words and phrases that two texts share, less what a shared subject explains.',
    ),
  ensemble: z
    .int()
    .min(1)
    .max(MAX_MEMBERS)
    .default(1)
    .describe('Train this many models from different seeds, and average them.'),
  calibration: calibrationSchema.prefault({}),
  ...neuralRecipeShape,
};

const trainedMemberSchema = z.strictObject({
  model: z.string().min(1).describe('A model folder, a run folder, general or hf:owner/name.'),
});

/** A union would report a slip in a member's recipe as "Invalid input". */
const memberSchema = z.unknown().transform((member, context): Recipe | TrainedMember => {
  const isTrained = typeof member === 'object' && member !== null && 'model' in member;
  const result = (isTrained ? trainedMemberSchema : recipeSchema).safeParse(member);
  for (const { path, message } of result.error?.issues ?? [])
    context.addIssue({ code: 'custom', path, message });
  return result.data ?? z.NEVER;
});

/** Checks a recipe whose `extends` and named members are already written out, as `loadRecipe` does. */
export const recipeSchema: z.ZodType<Recipe> = z
  .strictObject({ ...recipeShape, members: z.array(memberSchema).min(1).max(MAX_MEMBERS).optional() })
  .transform((checked, context): Recipe => {
    const recipe: Recipe = { ...checked };
    if (recipe.encoder) recipe.scorer ??= scorerSchema.parse({ kind: defaultScorerOf(recipe.encoder) });
    // That rule is for a cosine alone, and spoken text has no line breaks of its own.
    if (recipe.calibration.answers === 'rescale') delete recipe.phrases;
    if (recipe.calibration.answers === 'rescale' || recipe.normalisation === 'spoken') delete recipe.lines;
    for (const [key, message] of conflictsOf(recipe))
      context.addIssue({ code: 'custom', path: [key], message });
    for (const key of unusedKeys(recipe)) delete recipe[key];
    return recipe;
  });

/** A recipe without a neural encoder has no use for its settings, but for the plugins if its scorer is from one. */
function unusedKeys({ encoder, scorer }: Recipe): (keyof NeuralSettings)[] {
  if (isNeuralEncoder(encoder)) return [];
  return NEURAL_KEYS.filter((key) => key !== 'plugins' || scorer?.kind !== PLUGIN);
}

function* conflictsOf(recipe: Recipe): Generator<[key: string, message: string]> {
  const { encoder, scorer, members } = recipe;
  if (!encoder && !members) yield ['encoder', 'a recipe needs an encoder, or members to fuse'];
  if (members && (encoder || scorer)) {
    yield [
      'members',
      'a fusion has no encoder or scorer of its own. Set those of a member, as in members.0.scorer.kind',
    ];
  }
  if (encoder && (encoder.kind === 'characters') !== (scorer?.kind === 'compression')) {
    yield ['scorer', 'the compression scorer and the characters encoder go only with each other'];
  }
  if ((encoder?.kind === 'stylometric' && encoder.features === 'rates') !== (scorer?.kind === 'rates')) {
    yield [
      'scorer',
      'the rates scorer and a stylometric encoder with features: rates go only with each other',
    ];
  }
  if (recipe.weights && recipe.weights.length !== members?.length) {
    yield ['weights', 'give one for each member of a fusion'];
  }
  if (recipe.properNames === 'dropped' && !isStylometric(recipe)) {
    yield ['properNames', 'only the stylometric encoder can drop them'];
  }
  if (recipe.calibration.unseenDomains && isNeuralRecipe(recipe)) {
    yield [
      'calibration',
      'unseenDomains fits the model once for each domain, so it is for recipes without a network',
    ];
  }
  if (recipe.calibration.answers === 'rescale' && scorer?.kind !== 'cosine') {
    yield ['calibration', 'answers: rescale is for the cosine scorer. Use band'];
  }
  if (isNeuralEncoder(encoder)) return;
  if (scorer?.kind === 'bayes') {
    yield ['scorer', 'bayes is trained together with a neural encoder. Its closed form is two-covariance'];
  }
  const defaults = z.object(neuralRecipeShape).parse({});
  for (const key of unusedKeys(recipe).filter((name) => !isDeepStrictEqual(recipe[name], defaults[name]))) {
    yield [
      key,
      `has no effect on ${encoder ? `the ${encoder.kind} encoder` : 'a fusion. Set it in a member'}`,
    ];
  }
}

function isStylometric(recipe: Recipe | TrainedMember): boolean {
  return (
    !('model' in recipe) && (recipe.members?.every(isStylometric) ?? recipe.encoder?.kind === 'stylometric')
  );
}

/** Whether the recipe, or one of its members, trains in epochs. */
export function isNeuralRecipe({ encoder, members = [] }: Recipe): boolean {
  return isNeuralEncoder(encoder) || members.some((member) => !('model' in member) && isNeuralRecipe(member));
}

/** The JSON Schema of a recipe file, for editors. */
export function recipeJsonSchema(): object {
  const fileSchema: z.ZodType = z.strictObject({
    extends: z.string().optional().describe('A built-in recipe or a file, whose settings this one changes.'),
    ...recipeShape,
    members: z
      .array(z.union([z.string(), trainedMemberSchema, z.lazy(() => fileSchema)]))
      .optional()
      .describe('The recipes or trained models whose scores are fused.'),
  });
  return z.toJSONSchema(fileSchema, { io: 'input', target: 'draft-7', unrepresentable: 'any' });
}
