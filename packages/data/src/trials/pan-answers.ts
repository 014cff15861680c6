// PAN's answers.jsonl, read beside its truth.jsonl as PAN's evaluator reads it.
import { InputError, type TaskOptions, checkSettings, writeFileAtomic } from '@parlance/core';
import { z } from 'zod';
import { parseJson } from '../files/json.js';
import { fileSource, quote, readLines } from '../files/source.js';
import type { ScoredTrial } from '../trial.js';

const NON_ANSWER = 0.5;

const name = z.union([z.string(), z.number().transform(String)], 'needs text or a number');
const IN_RANGE = 'needs a number from 0 to 1';
const value = z.number().min(0, IN_RANGE).max(1, IN_RANGE);
const answerSchema = z.object({
  id: name,
  // One real submission wraps each value in a list.
  value: z.union([value, z.tuple([value]).transform(([only]) => only)], IN_RANGE),
});
const truthSchema = z.object({
  id: name,
  same: z.union([z.boolean(), z.literal([0, 1]).transform(Boolean)], 'needs true or false'),
  authors: z.array(name).optional(),
});

/**
 * One trial for each pair of the truth, with its answer as `score` and `probability`. A missing answer is 0.5, and
 * of several answers to a pair the last counts.
 */
export async function readPanAnswers(
  answersPath: string,
  truthPath: string,
  task: TaskOptions = {},
): Promise<ScoredTrial[]> {
  const truth = await readRecords(truthPath, truthSchema, task);
  const answers = await readRecords(answersPath, answerSchema, task);
  for (const [id, { line }] of answers) {
    if (!truth.has(id)) {
      throw new InputError(
        `${answersPath}:${line}: ${truthPath} has no pair ${quote(id)}. Give the truth of the same set.`,
      );
    }
  }
  if (answers.size < truth.size) {
    task.onWarning?.(
      `${answersPath} lacks ${truth.size - answers.size} of the ${truth.size} pairs, which count as unanswered.`,
    );
  }
  return [...truth.values()].map(({ id, same, authors = [] }) => {
    const score = answers.get(id)?.value ?? NON_ANSWER;
    const [leftSpeaker, rightSpeaker] = authors;
    return {
      id,
      left: `${id}/1`,
      right: `${id}/2`,
      same,
      score,
      probability: score,
      leftSpeaker,
      rightSpeaker,
    };
  });
}

/** Writes answers as PAN's evaluator reads them: a JSON line for each pair. */
export async function writePanAnswers(
  path: string,
  answers: readonly { id: string; value: number }[],
): Promise<void> {
  await writeFileAtomic(path, answers.map(({ id, value }) => `${JSON.stringify({ id, value })}\n`).join(''));
}

async function readRecords<Row extends { id: string }>(
  path: string,
  schema: z.ZodType<Row>,
  task: TaskOptions,
): Promise<Map<string, Row & { line: number }>> {
  const records = new Map<string, Row & { line: number }>();
  let count = 0;
  for await (const lines of readLines(await fileSource(path))) {
    for (const { number, text } of lines.filter((line) => line.text.trim())) {
      const record = checkSettings(schema, parseJson(text.trim(), path, number), `${path}:${number}`);
      records.set(record.id, { ...record, line: number });
      count++;
    }
  }
  if (count === 0) throw new InputError(`${path} is empty.`);
  if (count > records.size)
    task.onWarning?.(`${path} repeats an id on ${count - records.size} lines. The last of each counts.`);
  return records;
}
