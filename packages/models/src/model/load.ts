// From a path or a hub name to a model that is ready to use.
import { InputError } from '@parlance/core';
import { type LoadOptions, loadEncoder } from '../encoders/load.js';
import type { Encoder } from '../parts.js';
import { isScored, loadPhrases } from '../phrases/phrases.js';
import { loadScorer } from '../scorers/load.js';
import type { StoredModel } from './description.js';
import { fusionScorer, fusionWeights } from './fusion.js';
import { openLines } from './lines.js';
import { Model } from './model.js';
import { readModel } from './source.js';

export type { LoadOptions };

/**
 * `source` is a model folder, a run folder, `general`, `hf:owner/name`, `models:/NAME/VERSION`, `models:/NAME@alias`
 * or `runs:/ID/model`. Dispose of the model when you are done with it.
 *
 * @example
 * const model = await loadModel('runs/speech');
 * const { llr } = await model.compare(['well i mean', 'you know'], ['yeah', 'right right']);
 */
export async function loadModel(source: string, options: LoadOptions = {}): Promise<Model> {
  const stored = await readModel(source, options);
  return openModel(stored, options).catch((error: unknown) => {
    throw error instanceof InputError
      ? new InputError(`${source}: ${error.message}`, { cause: error })
      : error;
  });
}

/** Makes a model from plain data. */
export async function openModel(stored: StoredModel, options: LoadOptions = {}): Promise<Model> {
  const members: Model[] = [];
  let encoder: Encoder | undefined;
  try {
    const phrases = isScored(stored.phrases) ? loadPhrases(stored.phrases) : undefined;
    const lines = stored.lines && openLines(stored.lines, await openModel(stored.lines.model, options));
    if (stored.encoder) {
      encoder = await loadEncoder(stored.encoder, options);
      return new Model(stored, {
        encoder,
        members,
        lines,
        phrases,
        scorer: await loadScorer(stored.scorer, encoder.dimension, options),
      });
    }
    for (const member of stored.members ?? []) members.push(await openModel(member, options));
    const scorer = fusionScorer(fusionWeights(stored.scorer, members.length), members);
    return new Model(stored, { members, lines, phrases, scorer });
  } catch (error) {
    await Promise.all([encoder?.dispose?.(), ...members.map((member) => member.dispose())]);
    throw error;
  }
}
