// A fusion fits its members in turn, so a missing file or runtime of a late one would show only after an earlier
// one's hours of training. This opens all of them before the first step.
import { type StoredModel, openModel, readModel } from '@parlance/models';
import type { FitContext } from './data/context.js';
import { normalised } from './data/corpus-views.js';
import { fitEncoder } from './fit/fit-encoder.js';
import { plainScorer } from './fit/fit-scorer.js';
import { assemble } from './neural/assemble.js';
import { isNeuralEncoder } from './recipes/parts.js';
import type { NeuralSettings, Recipe, TrainedMember } from './recipes/schema.js';

export async function openLaterMembers(recipe: Recipe, given: FitContext): Promise<void> {
  const members = singlesOf(recipe, given);
  const firstNeural = members.findIndex(
    ({ member }) => !('model' in member) && isNeuralEncoder(member.encoder),
  );
  if (firstNeural < 0) return;
  for (const { member, context } of members.slice(firstNeural + 1)) {
    // The member says all this again when its turn comes.
    await open(member, { ...context, onMessage: undefined, onWarning: undefined });
  }
}

function singlesOf(
  member: Recipe | TrainedMember,
  given: FitContext,
): { member: Recipe | TrainedMember; context: FitContext }[] {
  if ('model' in member || !member.members) return [{ member, context: given }];
  const plugins = [...(given.plugins ?? []), ...(member.plugins ?? [])];
  const context = { ...given, plugins, corpus: normalised(given.corpus, member.normalisation) };
  return member.members.flatMap((each) => singlesOf(each, context));
}

async function open(member: Recipe | TrainedMember, context: FitContext): Promise<void> {
  if ('model' in member) return embedOnce(await readModel(member.model, context), context);
  const { name, normalisation, encoder: settings } = member;
  if (isNeuralEncoder(settings)) {
    const corpus = normalised(context.corpus, normalisation);
    const { trainer } = await assemble(
      { ...(member as NeuralSettings), encoder: settings },
      { ...context, corpus },
    );
    trainer.dispose();
  } else if (settings && 'source' in settings) {
    const { encoder } = await fitEncoder(member, settings, context);
    await embedOnce(
      { name, normalisation, trimming: context.corpus.trimming, encoder, scorer: plainScorer('cosine') },
      context,
    );
  }
}

async function embedOnce(stored: StoredModel, context: FitContext): Promise<void> {
  const model = await openModel(stored, context);
  await model.embed([{ utterances: ['hello there'] }]).finally(() => model.dispose());
}
