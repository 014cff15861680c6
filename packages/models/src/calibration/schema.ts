// What model.json says about a model's calibration.
import { z } from 'zod';

const count = z.int().nonnegative();

/** llr = scale × score + offset + drift × (the pair's size − size) + imbalance × its imbalance: see `pairLengths`. */
const lengthFitSchema = z.object({
  size: z.number(),
  scale: z.number(),
  offset: z.number(),
  drift: z.number(),
  imbalance: z.number(),
  /** The trials behind the fit, which bound the ratio. */
  positives: z.number().min(1),
  negatives: z.number().min(1),
});

const conditionsSchema = z.object({
  /** By ascending size. A pair between two of them gets a mix of both. */
  lengths: z.array(lengthFitSchema).max(32),
  /** In words: all but a few of the tested pairs were shorter. */
  longest: z.number().positive(),
  /** The novelties at which a log ratio for one speaker, and for two, is halved, and how fast it fades. */
  doubt: z.object({ same: z.number(), different: z.number(), slope: z.number().positive() }),
  /** The parts of a layout that were seen to move the scores. A text that differs in them counts as strange. */
  layoutCues: z.array(z.enum(['lines', 'marks'])),
});

/** The usual value of a measure and the logarithm of its spread, as polynomials in `lengthTerms`. */
export const normSchema = z.object({
  mean: z.array(z.number()).length(3),
  logSpread: z.array(z.number()).length(3),
  /** Differences this small never count as strange, however alike the training texts were. */
  floor: z.number().positive(),
});

/** What one kind of speech was like. */
export const familiarSchema = z
  .object({
    /** The words that several speakers used, commonest first and joined by spaces, and such pairs, joined by commas. */
    words: z.string(),
    pairs: z.string(),
    /** Of the first words: their shares of a text, and the variances of those shares' roots. */
    rates: z.array(z.number().min(0)),
    variances: z.array(z.number().positive()),
    /** The shortest and longest texts behind the norms, in words. */
    lengths: z.array(z.number().positive()).length(2),
    norms: z.object({
      ...{
        unknownWords: normSchema,
        unknownPairs: normSchema,
        uncommonWords: normSchema,
        distance: normSchema,
      },
      ...{ lineLength: normSchema, lineSpread: normSchema, capitals: normSchema, marks: normSchema },
      // Absent before format 3, and from a model for unseen kinds of speech.
      ...{
        fillers: normSchema.optional(),
        contractions: normSchema.optional(),
        repeats: normSchema.optional(),
      },
    }),
    /** The standard deviation of `foreignness` among these texts. */
    spread: z.number().positive(),
  })
  .refine(({ rates, variances }) => rates.length === variances.length, 'each rate needs a variance');

/** llr = scale × score + offset, for ordinary texts. `conditions` fits it to the two texts at hand. */
export const calibrationSchema = z.object({
  kind: z.literal('linear'),
  scale: z.number(),
  offset: z.number(),
  /** The prior of "same speaker" at which the fit was weighted, and at which `probability` is stated. */
  prior: z.number().gt(0).lt(1),
  /** The distinct trials behind the fit. Negatives are counted by what their two sides share. */
  positives: count,
  negatives: z.object({ unrelated: count, sameTopic: count, sameConversation: count }),
  speakers: count,
  corpusHash: z.string(),
  /** Cllr on those trials, each scored by a fit that saw neither of its speakers. Absent if there are too few. */
  crossFittedCllr: z.number().optional(),
  /** No labelled same-speaker pair was seen: how alike one speaker's texts are is taken from other corpora. */
  assumed: z.literal(true).optional(),
  /** Absent from a model of format 1, whose ratio takes no account of the texts. */
  conditions: conditionsSchema.optional(),
});

/** How a score becomes a PAN answer in [0, 1], where exactly 0.5 means "no answer". */
export const answerRuleSchema = z.discriminatedUnion('kind', [
  /** The probability at even odds, or 0.5 if it is less than `radius` away. */
  z.object({ kind: z.literal('band'), radius: z.number().min(0).max(0.5) }),
  /** PAN's rescaling of a cosine: no answer between `low` and `high`. */
  z.object({ kind: z.literal('rescale'), low: z.number().gt(0), high: z.number().lt(1) }),
]);

/** How a model turns a score into a likelihood ratio. */
export type Calibration = z.output<typeof calibrationSchema>;
export type Conditions = z.output<typeof conditionsSchema>;
export type LengthFit = z.output<typeof lengthFitSchema>;
export type LayoutCue = Conditions['layoutCues'][number];
export type FamiliarSpeech = z.output<typeof familiarSchema>;
export type Norm = z.output<typeof normSchema>;
/** How a score becomes an answer for PAN, where 0.5 means undecided. */
export type AnswerRule = z.output<typeof answerRuleSchema>;
