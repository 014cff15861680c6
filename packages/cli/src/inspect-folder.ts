// `inspect` for a model or a run. Neither needs a runtime.
import { existsSync } from 'node:fs';
import { InputError, type TaskOptions, sum } from '@parlance/core';
import { type StoredModel, readModel } from '@parlance/models';
import { isModelFolder, isNamedModel } from '@parlance/models/internal';
import { flattenSettings, isRunFolder, readRun } from '@parlance/tracking';
import type { CommandResult } from './command.js';
import { formatTable } from './table.js';

const WIDEST_VALUE = 70;

/** `folder` may also name a model that lies elsewhere. Undefined if it does neither. */
export async function inspectFolder(folder: string, task: TaskOptions): Promise<CommandResult | undefined> {
  if (isModelFolder(folder) || isNamedModel(folder))
    return result({ kind: 'model', ...describeModel(await readModel(folder, task)) });
  if (!existsSync(folder)) return undefined;
  if (isRunFolder(folder)) {
    const { kind, ...run } = await readRun(folder);
    return result({ kind: 'run', type: kind, ...run });
  }
  throw new InputError(
    `${folder} is neither a model nor a run. To read a folder of transcripts, use "parlance ingest ${folder} --out corpus.arrow".`,
  );
}

function describeModel({
  name,
  encoder,
  members,
  scorer,
  phrases,
  lines,
  normalisation,
  trimming,
  calibration,
  answers,
  training,
}: StoredModel): object {
  const weights = [encoder, scorer].flatMap((part) => Object.values(part?.weights ?? {}));
  return {
    name,
    encoder: encoder?.kind,
    members: members?.map(describeModel),
    scorer: scorer.kind,
    phrases: phrases && true,
    lines: lines && describeModel(lines.model),
    weights: sum(weights.map(({ shape }) => shape.reduce((size, length) => size * length, 1))),
    normalisation,
    trimming: { ...trimming, scriptedLines: trimming.scriptedLines?.length },
    calibration,
    answers,
    training: training && {
      documents: training.documents,
      speakers: training.speakers.train.length,
      seed: training.seed,
      corpusHash: training.corpusHash,
      metrics: training.metrics,
    },
  };
}

function result(json: object): CommandResult {
  const rows = [...flattenSettings(json)].map(([key, value]) => {
    const isFraction = typeof value === 'number' && !Number.isInteger(value);
    const text =
      typeof value === 'string'
        ? value
        : isFraction
          ? String(Number(value.toPrecision(4)))
          : JSON.stringify(value);
    return [key, text.length > WIDEST_VALUE ? `${text.slice(0, WIDEST_VALUE - 1)}…` : text];
  });
  return { json, text: formatTable(['property', 'value'], rows) };
}
