// Praat's TextGrid. Its long and short forms hold the same values in the same order, and Praat skips all else.
import { InputError } from '@parlance/core';
import { extensionOf } from '../../files/source.js';
import type { TranscriptReader } from '../reader.js';
import { type Tier, turnsOfTiers } from './tiers.js';

/** A string, a number that stands alone, or a comment. */
const VALUE = /"([^"]*(?:""[^"]*)*)"|(?<![^\s=])(-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)(?!\S)|![^\r\n]*/gi;

export const textGridReader: TranscriptReader = {
  extensions: ['textgrid'],
  otherNames: ['praat'],
  hasAnyExtension: true,
  recognises: async (source, peek) =>
    extensionOf(source) === 'textgrid' || /^\s*File type = "ooTextFile/.test(await peek.head()),
  parse: (text, path, context) => turnsOfTiers(tiersIn(text, path), path, context),
};

function tiersIn(text: string, path: string): Tier[] {
  const values = text.matchAll(VALUE);
  const next = (kind: 'string' | 'number'): string => {
    for (let step = values.next(); !step.done; step = values.next()) {
      const [, string, number] = step.value;
      if (string === undefined && number === undefined) continue;
      const value = kind === 'string' ? string : number;
      if (value !== undefined) return value;
      const line = text.slice(0, step.value.index).split('\n').length;
      throw new InputError(
        `${path}:${line}: a TextGrid has a ${kind} here. Is a quotation mark not doubled, or a size wrong?`,
      );
    }
    throw new InputError(`${path} is not a TextGrid in Praat's text format, or is cut short.`);
  };
  const string = (): string => next('string').replaceAll('""', '"');
  const number = (): number => Number(next('number'));

  if (!string().startsWith('ooTextFile') || string() !== 'TextGrid') {
    throw new InputError(`${path} is not a TextGrid. In Praat, choose "Save as text file".`);
  }
  number();
  number();
  const tiers: Tier[] = [];
  for (let left = text.includes('<absent>') ? 0 : number(); left > 0; left--) {
    const tier: Tier = { isAnnotation: string() !== 'IntervalTier', name: string(), items: [] };
    number();
    number();
    for (let size = number(); size > 0; size--) {
      tier.items.push({ start: number(), end: tier.isAnnotation ? undefined : number(), text: string() });
    }
    tiers.push(tier);
  }
  if ([...values].some(([, string]) => string !== undefined)) {
    throw new InputError(`${path} holds more than the sizes of its tiers say.`);
  }
  return tiers;
}
