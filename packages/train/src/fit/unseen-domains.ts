// Scores each domain's dev trials by a model that never saw that domain, to calibrate for kinds of speech still to come.
import { InputError } from '@parlance/core';
import { type Corpus, withSplits } from '@parlance/data';
import type { Evidence, Scores } from '../calibration/evidence.js';
import type { FitContext } from '../data/context.js';

/** `fitAndScore` fits the recipe on a corpus's train split, and scores all the evidence. */
export async function scoresOfUnseenDomains(
  { corpus, evidence, onMessage }: FitContext & { evidence: Evidence },
  fitAndScore: (corpus: Corpus) => Promise<Scores>,
): Promise<Scores> {
  const domainOf = (id: string): string | undefined => corpus.entries[corpus.rowOf(id)!].domain;
  const byPart = {
    trials: evidence.trials.map(({ left }) => domainOf(left)),
    probes: evidence.probes.trials.map(({ domain }) => domain),
  };
  const domains = new Set(byPart.trials);
  if (domains.size < 2) {
    throw new InputError(
      'calibration.unseenDomains needs dev trials from two domains or more. Give --corpus once for each.',
    );
  }
  const scores: Scores = { trials: [], probes: [] };
  for (const domain of domains) {
    onMessage?.(`Fitting without ${domain ?? 'the documents that have no domain'}`);
    const splits = corpus.entries.map((entry) =>
      entry.split === 'train' && entry.domain === domain ? undefined : entry.split,
    );
    const own = await fitAndScore(withSplits(corpus, splits));
    for (const part of ['trials', 'probes'] as const) {
      byPart[part].forEach((of, index) => {
        if (of === domain) scores[part][index] = own[part][index];
      });
    }
  }
  return scores;
}
