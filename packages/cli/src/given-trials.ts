// The trial lists that `split` and `trials` take from --from-trials or --from-fisher.
import { InputError } from '@parlance/core';
import { type TrialLists, drawFisherTrials, readTrialLists } from '@parlance/data';

interface Arguments {
  'from-trials'?: string[];
  'from-fisher'?: string[];
  more?: string[];
}

/** `drawing` holds the command's flags that make no sense when the trials are given. */
export async function givenTrials(
  args: Arguments,
  drawing: Record<string, unknown>,
): Promise<TrialLists | undefined> {
  const { 'from-trials': lists, 'from-fisher': folders, more = [] } = args;
  if (!lists && !folders) {
    if (more.length > 0)
      throw new InputError(
        `Unexpected argument: ${more[0]}. Name one corpus, and repeat a flag for each value.`,
      );
    return undefined;
  }
  const flag = Object.keys(drawing).find((name) => drawing[name] !== undefined);
  if (flag) throw new InputError(`--${flag} does not go with --${lists ? 'from-trials' : 'from-fisher'}.`);
  return lists ? readTrialLists([...lists, ...more]) : drawFisherTrials([...folders!, ...more]);
}
