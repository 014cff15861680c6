// parlance verify
import { InputError, type TaskOptions, writeFileAtomic } from '@parlance/core';
import { explanationPage, readRecordings, verify } from '@parlance/recognition';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { checkOutputs, withModel } from '../inference.js';
import type { verifySpec } from '../specs/verify.js';
import { verificationText } from '../verification-text.js';

type Arguments = ArgumentsOf<typeof verifySpec>;

const SIDES = ['left', 'right'] as const;

export async function run(args: Arguments, task: TaskOptions): Promise<CommandResult> {
  const { explain, format, encoding, prior, threshold } = args;
  if (explain !== undefined && !/\.html?$/i.test(explain)) {
    throw new InputError(
      `--explain takes the page to write, which ends in .html, not ${explain}. Without one, put it after the transcripts.`,
    );
  }
  const paths = pathsOf(args);
  await checkOutputs([explain], paths.flat(), args.force);

  const notes: string[] = [];
  const read = (side: 0 | 1): ReturnType<typeof readRecordings> => {
    const flag = `${SIDES[side]}-speaker` as const;
    return readRecordings(paths[side], {
      speakers: args[flag],
      flag: `--${flag}`,
      format,
      encoding,
      onWarning: (note) => notes.push(note),
    });
  };
  const sides = [await read(0), await read(1)] as const;
  for (const note of notes) task.onWarning?.(note);

  return withModel(args, task, async (model) => {
    const verification = await verify(model, ...sides, { ...task, prior, threshold });
    const result = { ...verification, warnings: [...notes, ...verification.warnings] };
    if (explain) {
      const nameOf = (side: 0 | 1): string =>
        [args[`${SIDES[side]}-speaker`]?.[0], paths[side].join(', ')].filter(Boolean).join(' in ');
      await writeFileAtomic(
        explain,
        await explanationPage(model, sides, result, { ...task, names: [nameOf(0), nameOf(1)] }),
      );
      task.onMessage?.(`Wrote ${explain}.`);
    }
    return { json: { ...result, explanation: explain }, text: verificationText(result, args.model) };
  });
}

/** Positional files fill the sides that --left and --right have not. */
function pathsOf(args: Arguments): string[][] {
  const files = [...(args.files ?? [])];
  if (files.length !== SIDES.filter((side) => !args[side]).length) {
    throw new InputError(
      'Give two transcripts, LEFT and RIGHT. For several on a side, name their folder, or repeat the flag: ' +
        '--left a.vtt --left b.vtt --right c.vtt.',
    );
  }
  return SIDES.map((side) => args[side] ?? files.splice(0, 1));
}
