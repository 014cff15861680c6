// A voice: what one person said in one recording, ready to be scored many times.
import { InputError } from '@parlance/core';
import type { DocumentLabels } from '@parlance/data';
import { isLocalLabel } from '@parlance/data/internal';
import type { Model, TextCondition } from '@parlance/models';

export interface Voice {
  /** From the scorer's `prepare`. */
  prepared: unknown;
  condition: TextCondition;
}

/** Fewer words than this say nothing of a person, whatever the model. */
const MIN_WORDS = 25;
/** A voice that would get less than 9 to 1 against its own copy cannot decide anything. */
const MIN_REACH = Math.log(9);
/** What `link` calls a voice that it left alone. */
const LONE_VOICE = /^voice-\d+-[0-9a-f]{6}$/;

/** An unusual voice among ordinary ones is most often a distinctive speaker, so this much novelty is let pass. */
const NOVELTY_ALLOWANCE = 1.5;

export function withAllowance({ words, novelty }: TextCondition): TextCondition {
  return { words, novelty: novelty - NOVELTY_ALLOWANCE };
}

export function voiceOf(model: Model, vector: Float32Array, condition: TextCondition): Voice {
  return { prepared: model.scorer.prepare(vector), condition };
}

/** False for a voice that is too short, or too unlike the model's texts, to be matched with anyone. */
export function isTelling(model: Model, { prepared, condition }: Voice): boolean {
  if (condition.words < MIN_WORDS) return false;
  const ownScore = model.scorer.compare(prepared, prepared);
  const own = withAllowance(condition);
  const { llr = 0 } = model.calibrated(ownScore, undefined, [own, own]);
  return llr >= Math.min(MIN_REACH, (model.calibrated(ownScore).llr ?? 0) / 2);
}

export function requireCalibration({ stored }: Model): void {
  if (stored.calibration) return;
  throw new InputError(
    `The model ${stored.name} is not calibrated, so its scores cannot be weighed as evidence. Run "parlance calibrate" or "parlance adapt".`,
  );
}

/** The speaker, unless that is only a label within one recording, such as `monday/SPEAKER_00`. */
export function nameOf({ speaker, conversation }: DocumentLabels): string | undefined {
  if (speaker === undefined || LONE_VOICE.test(speaker)) return undefined;
  const isLocal =
    conversation === undefined
      ? speaker.includes('/') && isLocalLabel(speaker.slice(speaker.lastIndexOf('/') + 1))
      : speaker.startsWith(`${conversation}/`);
  return isLocal ? undefined : speaker;
}
