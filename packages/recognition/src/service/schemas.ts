// The routes' JSON Schemas. They check each request, and are the OpenAPI description.
import type { FastifySchema } from 'fastify';
import type { RequestBodies } from './messages.js';

type Schema = Record<string, unknown>;

const MAX_TEXTS = 256;

const typed =
  (type: string) =>
  (description: string, rest: Schema = {}): Schema => ({ type, description, ...rest });
const [string, number, integer, boolean] = ['string', 'number', 'integer', 'boolean'].map(typed);
const list = (items: Schema, rest: Schema = {}): Schema => ({ type: 'array', items, ...rest });
const object = (required: Schema, optional: Schema = {}): Schema => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
});

const text = {
  type: ['string', 'array'],
  items: { type: 'string' },
  description:
    "One person's speech in one recording: a string with an utterance on each line, or a list of utterances.",
};
const trimmed = boolean('The text is trimmed already, as in a corpus. By default the model trims it.');
const chance = { exclusiveMinimum: 0, exclusiveMaximum: 1 };
const decisive = { minimum: 0.5, exclusiveMaximum: 1 };
const warnings = list(string('A reason to doubt the answer.'));
const size = object({
  recordings: integer('Always 1.'),
  utterances: integer('After trimming.'),
  words: integer('After trimming.'),
});

const failure = (description: string): Schema => ({
  ...object({
    statusCode: integer('The HTTP status.'),
    error: string('Its name.'),
    message: string('The cause.'),
  }),
  description,
});

function route(
  operationId: string,
  summary: string,
  body: Schema,
  answer: Schema,
  more: Schema = {},
): FastifySchema {
  return {
    operationId,
    summary,
    body: { ...body, additionalProperties: false },
    response: {
      200: { ...answer, description: 'The answer.' },
      400: failure('The request is malformed, or a text has no words.'),
      401: failure('The token is missing or wrong.'),
      413: failure('The body is larger than the limit.'),
      415: failure('The body is not application/json.'),
      503: failure('The queue is full, or the service is stopping.'),
      ...more,
    },
  };
}

export const JOB_SCHEMAS: Record<keyof RequestBodies, FastifySchema> = {
  compare: route(
    'compare',
    'Say whether two texts come from one speaker',
    object(
      { left: text, right: text },
      {
        prior: number("The probability of one speaker before reading. By default, the model's.", chance),
        threshold: number('The probability that a decision must reach.', decisive),
        trimmed,
      },
    ),
    object(
      {
        decision: string('The decision.', { enum: ['same', 'different', 'undecided'] }),
        reason: string('Why that is the decision.'),
        score: number('Higher means same speaker.'),
        threshold: number('The threshold that was used.'),
        left: size,
        right: size,
        warnings,
      },
      {
        llr: number('The natural logarithm of the likelihood ratio, from a calibrated model.'),
        likelihoodRatio: number('The likelihood ratio.'),
        prior: number('The prior that was used.'),
        probability: number('The probability of one speaker.'),
      },
    ),
  ),
  embed: route(
    'embed',
    'Give one vector for each text',
    object({ texts: list(text, { minItems: 1, maxItems: MAX_TEXTS }) }, { trimmed }),
    object({ dimension: integer('The length of each vector.'), vectors: list(list({ type: 'number' })) }),
  ),
  identify: route(
    'identify',
    'Say which enrolled person spoke, or that none did',
    object(
      { text },
      {
        strangerPrior: number('The probability, before reading, that the speaker is not enrolled.', chance),
        threshold: number('The probability that a person must reach to be named.', decisive),
        top: integer('How many candidates to list.', { minimum: 1 }),
        trimmed,
      },
    ),
    object({
      speaker: { type: ['string', 'null'], description: 'The person, or null if nobody is named.' },
      probability: number('The probability of that person or, if nobody is named, of a stranger.'),
      strangerProbability: number('The probability that the speaker is not enrolled.'),
      candidates: list(
        object({
          speaker: string('An enrolled person.'),
          llr: number('The log ratio of this person against someone else, from all their recordings.'),
          probability: number('The probability that this person spoke.'),
          recordings: integer('How many recordings are enrolled.'),
        }),
      ),
      warnings,
    }),
    { 404: failure('The service has no gallery.') },
  ),
};

export const HEALTH_SCHEMA: FastifySchema = {
  operationId: 'health',
  summary: 'Say whether the service can answer',
  security: [],
  response: {
    200: {
      ...object({
        status: string('Always "ok".'),
        version: string("Parlance's version."),
        model: object({
          name: string("The model's name."),
          id: string('A hash of the model.'),
          dimension: integer('The length of its vectors.'),
          calibrated: boolean('Whether it gives likelihood ratios.'),
        }),
        gallery: {
          ...object({ people: integer('How many were enrolled when the gallery was last read.') }),
          type: ['object', 'null'],
        },
      }),
      description: 'It can.',
    },
    503: failure('It has no worker left.'),
  },
};
