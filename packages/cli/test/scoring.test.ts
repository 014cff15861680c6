import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeTrials, readScores, saveCorpus, writeTrials } from '@parlance/data';
import { saveModel } from '@parlance/models';
import { tableFromIPC } from 'apache-arrow';
import { beforeAll, describe, expect, test } from 'vitest';
import { PYTHON, cliJson, runCli, scratchFolder } from '../../../tools/testing/index.js';
import { documents, inventedModel } from '../../../tools/testing/invented-model.js';

const cwd = scratchFolder();
const at = (name: string) => join(cwd, name);
const { model, corpus } = await inventedModel();
const trials = makeTrials(corpus, { split: 'test' }).map((trial, index) => ({
  ...trial,
  id: `pair${index}`,
}));
const json = (line: string) => cliJson<any>(line.split(' '), { cwd }); // eslint-disable-line @typescript-eslint/no-explicit-any
const cli = (line: string) => runCli(line.split(' '), { cwd });
const INPUTS = '--model model --corpus calls.arrow';

beforeAll(async () => {
  await saveModel(model.stored, at('model'));
  await saveCorpus(at('calls.arrow'), corpus);
  await writeTrials(at('trials.csv'), trials);
});

test('embed writes a vector beside the labels of each document', async () => {
  expect(await json(`embed ${INPUTS} --out vectors.arrow`)).toMatchObject({
    documents: 240,
    dimension: model.dimension,
  });
  const row = tableFromIPC(readFileSync(at('vectors.arrow'))).get(239)!;
  const [vector] = await model.embed([documents[239]]);
  expect([row.id, row.speaker, row.embedding.toArray()]).toEqual([
    documents[239].id,
    documents[239].speaker,
    vector,
  ]);
  if (!PYTHON) return;
  const script =
    "import pyarrow as pa; t = pa.ipc.open_file('vectors.arrow').read_all(); t.validate(full=True); print(t['embedding'][239])";
  expect(
    Float32Array.from(JSON.parse(execFileSync(PYTHON, ['-c', script], { cwd, encoding: 'utf8' }))),
  ).toEqual(vector);
});

test('a model, its scores file and its PAN answers give the same figures', async () => {
  await json(`score ${INPUTS} --trials trials.csv --out scores.csv --answers answers.jsonl`);
  expect(await readScores(at('scores.csv'))).toMatchObject(trials);
  const direct = await json(`evaluate ${INPUTS} --audit --errors 2 --resamples 50 --out results`);
  expect(direct).toMatchObject({
    audit: { checks: { length: 7 } },
    errors: { length: 2 },
    retrieval: { recall: { length: 4 } },
  });
  expect(readdirSync(at('results')).sort()).toEqual(['report.html', 'results.json', 'scores.csv']);

  const stored = await json('evaluate --scores scores.csv --against results/scores.csv --resamples 50');
  for (const measure of ['auc', 'aucInterval', 'eer', 'cllr', 'minDcf'])
    expect(stored.levels[1][measure]).toEqual(direct.levels[1][measure]);
  expect(stored.comparison[0].auc.difference).toBe(0);

  const kaldi = (await readScores(at('scores.csv'))).map(
    ({ left, right, score }) => `${left} ${right} ${score}`,
  );
  writeFileSync(at('kaldi.txt'), kaldi.reverse().join('\n'));
  const keyed = await json('evaluate --scores kaldi.txt --trials trials.csv --resamples 0');
  expect(keyed.levels.map(({ auc }) => auc)).toEqual(direct.levels.map(({ auc }) => auc));

  const base = trials.filter(({ level }) => level === 'base');
  const answers = readFileSync(at('answers.jsonl'), 'utf8').split('\n').slice(0, base.length);
  writeFileSync(at('answers.jsonl'), answers.join('\n'));
  writeFileSync(at('truth.jsonl'), base.map(({ id, same }) => JSON.stringify({ id, same })).join('\n'));
  const pan = await json('evaluate --answers answers.jsonl --truth truth.jsonl --resamples 50');
  expect(pan).toMatchObject({ ...direct.levels[0].pan, levels: [{ resampled: 'trials' }] });
});

test('evaluate prints its tables, the audit and the worst trial', async () => {
  const { code, stdout } = await cli(`evaluate ${INPUTS} --audit --errors 1 --resamples 20 --words 30,100`);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^Made to decide[^]*By length[^]* 30 .*harder .* 0\.\d{3} \[0\.\d{3}, [01]\.\d{3}\][^]*recall@8[^]*same-topic control: AUC is[^]*(Miss|False alarm) on/,
  );
});

describe('with transcripts', () => {
  const [first, partner] = documents;
  const later = documents.findLast(({ speaker }) => speaker === first.speaker)!;
  beforeAll(() => {
    const turns = first.utterances.flatMap((line, index) => [
      `Ana: ${line}`,
      `Ben: ${partner.utterances[index]}`,
    ]);
    writeFileSync(at('call.txt'), turns.join('\n'));
    writeFileSync(at('later.txt'), later.utterances.join('\n'));
  });

  test('verify compares one voice of a dialogue with a text, and explains', async () => {
    const result = await json(
      'verify --model model call.txt later.txt --left-speaker Ana --prior 0.1 --explain',
    );
    expect(result).toMatchObject({
      ...(await model.compare(first, later, { prior: 0.1 })),
      explanation: 'explanation.html',
    });
    expect(readFileSync(at('explanation.html'), 'utf8')).toContain('Ana in call.txt');
    const { stdout } = await cli(
      'verify --model model --left call.txt --left later.txt --left-speaker Ana --right call.txt --right-speaker Ben',
    );
    expect(stdout).toMatch(
      /Likelihood ratio .* to 1[^]*prior of 0.5[^]*from 2 recordings[^]*not forensic evidence/,
    );
  });

  test('identify lists the top speakers', async () => {
    const { speakers, candidates } = await json(`identify ${INPUTS} call.txt --speaker Ben --top 30`);
    expect([speakers, candidates.length]).toEqual([60, 30]);
    expect(candidates).toContainEqual(
      expect.objectContaining({ speaker: partner.speaker, closestDocument: partner.id }),
    );
  });
});

test.each([
  [`evaluate ${INPUTS} --split train`, '--allow-seen'],
  [`evaluate ${INPUTS} --words 25,many`, 'whole numbers above 0'],
  ['evaluate --answers answers.jsonl', '--answers needs --truth'],
  [`embed ${INPUTS} --out calls.arrow --force`, 'a path of its own'],
  [`score ${INPUTS} --trials trials.csv --out model`, 'already exists'],
  ['verify --model model call.txt later.txt', 'Choose one with --left-speaker'],
  ['verify --model model --explain call.txt later.txt', 'ends in .html'],
])('parlance %s is refused', async (line, message) => {
  const { code, stdout, stderr } = await cli(line);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain('    at ');
});
