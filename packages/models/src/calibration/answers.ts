// PAN's answers: a value in [0, 1], where exactly 0.5 declines to answer.
import { sigmoid } from '@parlance/core';
import type { AnswerRule } from './schema.js';

export function answerOf(rule: AnswerRule, score: number, llr: number): number {
  if (rule.kind === 'band') {
    const probability = sigmoid(llr);
    return Math.abs(probability - 0.5) < rule.radius ? 0.5 : probability;
  }
  if (score <= rule.low) return Math.max((0.49 * score) / rule.low, 0);
  if (score < rule.high) return 0.5;
  return Math.min(0.51 + (0.49 * (score - rule.high)) / (1 - rule.high), 1);
}
