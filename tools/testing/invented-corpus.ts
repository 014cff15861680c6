// An invented telephone corpus in which speakers differ by habit and calls by topic, so that models can learn it.
import { Random, range } from '@parlance/core';
import type { Document } from '@parlance/data';

const HABITS = (
  'um uh well so like yeah right okay really just actually anyway sure oh mean know guess kind sort maybe ' +
  'and but the a i you we they it that'
).split(' ');
const TOPICS = {
  gardens: 'roses soil seeds hedge compost tulips',
  cars: 'engine brakes diesel garage tyres clutch',
  cooking: 'oven garlic butter recipe flour stew',
  music: 'guitar chorus drums album piano band',
  travel: 'airport hotel passport ferry luggage map',
  pets: 'kitten leash parrot kennel vet hamster',
};

/** Each of an even number of speakers takes part in `calls` calls of two sides. */
export function inventedCorpus({ speakers = 40, calls = 4, utterances = 20, seed = 1 } = {}): Document[] {
  const random = new Random(seed, 'invented corpus');
  const favourites = range(speakers).map(() => random.shuffled(HABITS).slice(0, 5));
  return range(calls).flatMap((round) =>
    random.shuffled(range(speakers)).map((speaker, seat) => {
      const call = round * speakers + (seat >> 1);
      const [topic, nouns] = new Random(seed, 'topic', call).pick(Object.entries(TOPICS));
      const word = (): string => random.pick(random.pick([favourites[speaker], HABITS, nouns.split(' ')]));
      return {
        id: `call${call}${'AB'[seat % 2]}`,
        speaker: `speaker${speaker}`,
        conversation: `call${call}`,
        topic,
        gender: speaker % 2 ? 'female' : 'male',
        utterances: range(utterances).map(() => Array.from({ length: 1 + random.below(12) }, word).join(' ')),
      };
    }),
  );
}
