// parlance enrol
import { InputError, type TaskOptions } from '@parlance/core';
import { type GalleryChange, enrol, removePeople } from '@parlance/recognition';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { checkOutputs, withCorpus, withModel } from '../inference.js';
import type { enrolSpec } from '../specs/people.js';

const CAUSES: Record<keyof GalleryChange['leftOut'], string> = {
  unnamed: 'the voice has no name',
  tooShortOrStrange: "too short, or too unlike the model's texts",
  repeated: 'enrolled already',
};

export async function run(args: ArgumentsOf<typeof enrolSpec>, task: TaskOptions): Promise<CommandResult> {
  const { corpus: source, gallery, remove, split, force } = args;
  const out = args.out ?? gallery;
  if (remove && (!gallery || source))
    throw new InputError('--remove needs --gallery, and goes without --corpus.');
  if (!remove && !source)
    throw new InputError('Give --corpus with the people to enrol, or --remove and --gallery.');
  if (out === undefined) throw new InputError('Give --out for a new gallery, or --gallery to add to one.');
  await checkOutputs([args.out], [source], force);

  const change = remove
    ? await removePeople(gallery!, remove, { ...task, out, force })
    : await withCorpus(source!, (corpus) =>
        withModel(args, task, (model) => enrol(model, corpus, out, { ...task, from: gallery, split, force })),
      );
  const { people, recordings, added, removed, leftOut } = change;
  const text = [
    `${remove ? `Removed ${removed}` : `Enrolled ${added}`} recording${added + removed === 1 ? '' : 's'}. ` +
      `${out} has ${recordings} of ${people} ${people === 1 ? 'person' : 'people'}.`,
    ...(Object.keys(CAUSES) as (keyof typeof CAUSES)[])
      .filter((cause) => leftOut[cause] > 0)
      .map((cause) => `Left out ${leftOut[cause]}: ${CAUSES[cause]}.`),
  ].join('\n');
  return { json: { out, ...change }, text };
}
