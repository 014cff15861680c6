// parlance link
import { InputError, type TaskOptions, writeFileAtomic } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import {
  type VoiceLink,
  link,
  linkPage,
  measureLinks,
  readTrueSpeakers,
  writeLinks,
} from '@parlance/recognition';
import { linkMeasuresTable, nameOf } from '@parlance/recognition/internal';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { formatReportTable } from '../format-report.js';
import { checkOutputs, withCorpus, withModel } from '../inference.js';
import type { linkSpec } from '../specs/people.js';

type Arguments = ArgumentsOf<typeof linkSpec>;

export async function run(args: Arguments, task: TaskOptions): Promise<CommandResult> {
  const { out, report, split, blind, seed } = args;
  await checkOutputs([out, report], [args.corpus, args.truth], args.force);
  return withCorpus(args.corpus, async (corpus) => {
    const truth = await truthOf(corpus, args);
    const links = await withModel(args, task, (model) => {
      const seen = model.seenSpeakers(new Set(truth?.values())).length;
      if (seen > 0)
        task.onWarning?.(
          `The model was trained on ${seen} of the true speakers, so the measures flatter it.`,
        );
      const choices = { splitVoices: args['split-voices'], minProbability: args['min-probability'] };
      return link(model, corpus, { ...task, ...choices, split, blind, seed });
    });
    await writeLinks(out, links);
    const measures = truth && measureLinks(links, truth);
    if (report) await writeFileAtomic(report, await linkPage(corpus, links, measures));

    const count = (wanted: VoiceLink['status']): number =>
      links.filter(({ status }) => status === wanted).length;
    const [named, linked, alone, unusable] = (['named', 'linked', 'alone', 'unusable'] as const).map(count);
    const people = new Set(links.filter(({ status }) => status === 'linked').map(({ person }) => person))
      .size;
    const sure = links.filter(
      ({ status, probability = 0 }) => status === 'linked' && probability >= 0.9,
    ).length;
    const text = [
      `Linked ${linked} of ${links.length} voices to ${people} ${people === 1 ? 'person' : 'people'}; ${sure} are at least 90% sure.`,
      `Left ${alone + unusable} alone${named > 0 ? `, and ${named} had names already` : ''}.`,
      `Wrote ${[out, report].filter(Boolean).join(' and ')}.`,
      ...(measures ? ['', formatReportTable(linkMeasuresTable(measures))] : []),
    ].join('\n');
    return {
      json: { out, report, voices: links.length, people, named, linked, sure, alone, unusable, measures },
      text,
    };
  });
}

async function truthOf(
  corpus: Corpus,
  { truth: path, blind, split }: Arguments,
): Promise<Map<string, string> | undefined> {
  if (path === undefined && !blind) return undefined;
  const given = path === undefined ? undefined : await readTrueSpeakers(path);
  const known = corpus.entries
    .filter((entry) => (!split || entry.split === split) && (blind || nameOf(entry) === undefined))
    .map((entry) => [entry.id, given ? given.get(entry.id) : nameOf(entry)])
    .filter((pair): pair is [string, string] => pair[1] !== undefined);
  if (known.length > 1) return new Map(known);
  if (path === undefined) return undefined;
  throw new InputError(
    `${path} gives a speaker to fewer than two of the voices to link. Its ids must be those of ${corpus.name}; if the voices have names there, add --blind.`,
  );
}
