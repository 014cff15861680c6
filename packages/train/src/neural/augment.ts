// Crops and re-cuts the texts of each batch, so that an encoder meets lengths and layouts that its corpus lacks.
import type { Random } from '@parlance/core';
import { LAYOUTS, type Normalisation, cropWords, normalise, relayout, spokenWords } from '@parlance/data';
import type { Transcript } from '@parlance/models';
import { z } from 'zod';
import type { Architecture } from './network.js';

const share = z.number().min(0).max(1).default(0);

export const augmentSchema = z.strictObject({
  /** The share of texts that are cut to a random stretch. */
  crop: share,
  /** The shortest stretch. Lengths are uniform on a log scale, from here to the whole text. */
  minWords: z.int().min(1).default(50),
  /** The share of texts that are given one of `layouts`. */
  relayout: share,
  layouts: z
    .array(z.enum(LAYOUTS))
    .min(1)
    .default([...LAYOUTS]),
});

/** A changed text is normalised again, as it would be if a user had given it. */
export function augmented(
  prepare: Architecture['prepare'],
  settings: z.output<typeof augmentSchema>,
  normalisation: Normalisation = 'none',
): Architecture['prepare'] {
  const wordCounts = new WeakMap<Transcript, number>();
  const crop = (transcript: Transcript, random: Random): readonly string[] => {
    const words = wordCounts.get(transcript) ?? spokenWords(transcript.utterances).length;
    wordCounts.set(transcript, words);
    if (words <= settings.minWords) return transcript.utterances;
    const count = Math.round(settings.minWords * (words / settings.minWords) ** random.uniform());
    return cropWords(transcript.utterances, count, random.below(words - count + 1));
  };
  const change = (transcript: Transcript, random: Random): Transcript => {
    let utterances = random.chance(settings.crop) ? crop(transcript, random) : transcript.utterances;
    if (random.chance(settings.relayout)) utterances = relayout(utterances, random.pick(settings.layouts));
    if (utterances === transcript.utterances) return transcript;
    return { ...transcript, utterances: normalise(utterances, normalisation) };
  };
  return (transcripts, draw) =>
    prepare(
      draw ? transcripts.map((transcript, index) => change(transcript, draw.each[index])) : transcripts,
      draw,
    );
}
