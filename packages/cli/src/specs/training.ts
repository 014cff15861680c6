import type { CommandSpec } from '../command.js';
import { common } from './common.js';
import { plugins } from './model-options.js';

export const trainSpec = {
  name: 'train',
  summary: 'Fit a recipe on train, select and calibrate it on dev, and write a run folder',
  positionals: {
    recipe: {
      type: 'string',
      demandOption: true,
      describe: 'A built-in recipe (see "recipes") or a YAML file',
    },
  },
  options: {
    corpus: {
      ...common.corpus,
      array: true,
      demandOption: true,
      describe: 'The corpus. Repeat it for several domains',
    },
    out: { type: 'string', demandOption: true, describe: 'The run folder' },
    from: { type: 'string', describe: "Start the recipe's network from that of this trained model" },
    set: { type: 'string', array: true, describe: 'Change a setting of the recipe: key=value' },
    seed: common.seed,
    'dev-trials': {
      type: 'string',
      describe: 'Select and calibrate on these trials (default: drawn from dev)',
    },
    'train-trials': { type: 'string', describe: 'Fit an mlp or compression scorer on these trials' },
    device: common.device,
    threads: common.threads,
    workers: {
      type: 'number',
      describe:
        'Processes that share each batch, one for each card with --device gpu (default: 1, or the tasks of srun)',
    },
    resume: { type: 'boolean', default: false, describe: 'Continue the run in --out' },
    'stop-after-epoch': { type: 'number', describe: 'Pause after this epoch; --resume continues' },
    'log-model': { type: 'boolean', default: false, describe: 'Send the finished model to MLflow' },
    register: { type: 'string', describe: "Make the model a version of this name in MLflow's registry" },
    ...plugins,
    force: common.force,
  },
  examples: [
    ['parlance train speech --corpus calls.arrow --out runs/speech', 'Train the recommended recipe'],
    ['parlance train sbert --corpus calls.arrow --out runs/head --set scorer.kind=mlp', 'Change a setting'],
    ['parlance train mine.yaml --corpus calls.arrow --out runs/mine --resume', 'Continue an interrupted run'],
  ],
} as const satisfies CommandSpec;

export const adaptSpec = {
  name: 'adapt',
  summary: 'Fit a model to your own transcripts, with speaker labels or without',
  positionals: {},
  options: {
    model: { ...common.model, default: 'general' },
    corpus: { ...common.corpus, demandOption: true },
    out: { type: 'string', demandOption: true, describe: 'The folder for the adapted model' },
    device: common.device,
    threads: common.threads,
    ...plugins,
    force: common.force,
  },
  examples: [
    ['parlance adapt --corpus meetings.arrow --out meetings-model', 'Adapt the general model'],
    [
      'parlance adapt --model runs/calls --corpus meetings.arrow --out meetings-model',
      'Adapt a model of your own',
    ],
  ],
} as const satisfies CommandSpec;

export const calibrateSpec = {
  name: 'calibrate',
  summary: "Refit a model's likelihood ratios on labelled texts of a new domain",
  positionals: {},
  options: {
    model: { ...common.model, demandOption: true },
    corpus: { ...common.corpus, demandOption: true },
    out: { type: 'string', demandOption: true, describe: 'The folder for the calibrated model' },
    trials: { type: 'string', describe: 'Calibrate on these trials (default: drawn from --split)' },
    split: {
      choices: ['train', 'dev', 'test'],
      conflicts: 'trials',
      describe: 'The split to draw trials from (default: dev, or all of a corpus without splits)',
    },
    prior: { type: 'number', describe: 'The prior of "same speaker" (default: the model\'s, or 0.5)' },
    answers: {
      choices: ['band', 'rescale', 'always'],
      describe: 'When to answer "undecided" (default: as before)',
    },
    'allow-seen': {
      type: 'boolean',
      default: false,
      describe: 'Accept speakers that the model was trained on',
    },
    device: common.device,
    threads: common.threads,
    ...plugins,
    force: common.force,
  },
  examples: [
    [
      'parlance calibrate --model runs/speech --corpus meetings.arrow --out meetings-model',
      'Calibrate a telephone model for meetings',
    ],
  ],
} as const satisfies CommandSpec;

export const recipesSpec = {
  name: 'recipes',
  summary: 'List the built-in recipes, or print one with every default filled in',
  positionals: { recipe: { type: 'string', describe: 'A built-in recipe or a YAML file' } },
  options: {
    set: { ...trainSpec.options.set, implies: 'recipe' },
    schema: {
      type: 'boolean',
      conflicts: 'recipe',
      describe: 'Print the JSON Schema of recipe files, for editors',
    },
  },
  examples: [
    ['parlance recipes speech > mine.yaml', 'Start a recipe of your own'],
    ['parlance recipes --schema > recipe.schema.json', 'Get completion in an editor'],
  ],
} as const satisfies CommandSpec;

export const trainingCommands: CommandSpec[] = [trainSpec, recipesSpec, adaptSpec, calibrateSpec];
