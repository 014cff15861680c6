// PAN 2020–2023: pairs of texts, and a truth file with their authors. A text that recurs becomes one document.
import { basename, dirname, resolve } from 'node:path';
import { InputError } from '@parlance/core';
import { type JsonObject, hasKey, readJsonLines } from '../files/json.js';
import { type Source, placeOf, quote } from '../files/source.js';
import { measureText } from '../text/measure.js';
import { findCompanions } from './companions.js';
import { at, toLabel } from './labels.js';
import { type Passage, type ReadContext, type PassageReader, linesOf } from './reader.js';

const TRUTH = /truth[^/]*\.jsonl(?:\.gz)?$/i;

type Two = (string | undefined)[];

interface Truth {
  same: boolean;
  authors: Two;
}

export const panReader: PassageReader = {
  kind: 'corpus',
  extensions: ['jsonl'],
  recognises: async (_, peek) =>
    /[{,]\s*"pair"\s*:\s*\[/.test(await peek.head()) && !hasKey(await peek.head(), 'text'),
  companions: TRUTH,
  async *read(source, context) {
    const truths = await readTruth(source, context);
    const authorOf = context.once('pan texts', () => new Map<string, string | undefined>());
    const passagesOf = (row: JsonObject, line: number): Passage[] => {
      const pairId = toLabel(row.id, 'id');
      const texts = row.pair;
      if (
        !pairId ||
        !Array.isArray(texts) ||
        texts.length !== 2 ||
        !texts.every((text) => typeof text === 'string')
      ) {
        throw new InputError('a line needs an id, and two texts in "pair".');
      }
      const truth = truths?.get(pairId);
      if (truths && !truth) throw new InputError(`the pair ${quote(pairId)} is not in the truth file.`);
      const topics = two(row.fandoms ?? row.discourse_types ?? row.discourse_type, 'fandoms');
      const passages = texts.map((text, side): Passage => {
        const utterances = linesOf(text)
          .map((part) => part.trim())
          .filter(Boolean);
        const id = measureText(utterances).textHash;
        return { id, speaker: truth?.authors[side], topic: topics[side], utterances, isPart: false, line };
      });
      context.onPair?.({
        id: pairId,
        left: passages[0].id!,
        right: passages[1].id!,
        ...(truth && { same: truth.same }),
      });
      return passages.filter(({ id, speaker }) => {
        if (!authorOf.has(id!)) return authorOf.set(id!, speaker);
        const reason =
          authorOf.get(id!) === speaker
            ? 'merged with the same text in an earlier pair'
            : 'merged with the same text by another author, who keeps it';
        context.leaveOut('documents', reason, placeOf(source, line));
        return false;
      });
    };
    for await (const rows of readJsonLines(source)) {
      yield rows.flatMap(({ line, value }) => at(source.path, line, () => passagesOf(value, line)));
    }
  },
};

function two(value: unknown, name: string): Two {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value) || value.length !== 2) throw new InputError(`${name} must be a list of two.`);
  return value.map((item) => toLabel(item, name));
}

async function readTruth(
  pairs: Source,
  context: ReadContext,
): Promise<Map<string | undefined, Truth> | undefined> {
  const ownName = basename(pairs.path).replace(/\.jsonl(\.gz)?$/i, '-truth.jsonl');
  const nearby = [ownName, `${ownName}.gz`, 'truth.jsonl', 'truth.jsonl.gz'];
  const found = await findCompanions(pairs, context, TRUTH, nearby);
  const beside = found.filter(({ path }) => resolve(dirname(path)) === resolve(dirname(pairs.path)));
  const file =
    beside.find(({ path }) => basename(path).startsWith(ownName)) ??
    beside[0] ??
    (found.length === 1 ? found[0] : undefined);
  if (!file) {
    context.note(
      `${pairs.path} has no truth.jsonl beside it, so its texts have no authors and its pairs no labels.`,
    );
    return undefined;
  }
  const truths = new Map<string | undefined, Truth>();
  for await (const rows of readJsonLines(file)) {
    for (const { line, value } of rows) {
      at(file.path, line, () => {
        if (![true, false, 0, 1].includes(value.same as boolean))
          throw new InputError('"same" must be true or false.');
        truths.set(toLabel(value.id, 'id'), {
          same: Boolean(value.same),
          authors: two(value.authors, 'authors'),
        });
      });
    }
  }
  return truths;
}
