// The PAN pipeline's config.
import { z } from 'zod';
import { type Locate, commonShape, modelShape, named, pathsSchema } from '../config-parts.js';

const share = z.number().gt(0).lt(0.5);

export const panSchema = (locate: Locate) =>
  z.strictObject({
    kind: z.literal('pan'),
    ...commonShape(locate),
    /** A folder with the pairs to answer, and perhaps their truth. Without it, a part of `data` is held out. */
    test: pathsSchema(locate).optional(),
    split: z
      .strictObject({
        kind: z.enum(['closed', 'open', 'speakers']).default('closed'),
        dev: share.default(0.15),
        test: share.default(0.15),
        /** `hard` pairs are one author in two fandoms, or two authors in one. `base` pairs ignore fandoms. */
        pairs: z.enum(['hard', 'base']).default('hard'),
      })
      .prefault({}),
    edition: z.literal([2020, 2021, 2022, 2023]).default(2021),
    models: named(z.strictObject(modelShape(locate))),
  });

export type PanConfig = z.output<ReturnType<typeof panSchema>>;
