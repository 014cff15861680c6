import { describe, expect, test } from 'vitest';
import { documents, inventedModel } from '../../../tools/testing/invented-model.js';
import { identify } from '../src/index.js';

const { model, corpus } = await inventedModel();
const one = documents.find(({ speaker }) => speaker === 'speaker7')!.utterances;

describe('identify', () => {
  test("ranks speakers by their documents' mean score", async () => {
    const { candidates, warnings } = await identify(model, corpus, [one]);
    const own = documents.filter(({ speaker }) => speaker === candidates[0].speaker);
    const scores = await Promise.all(own.map(async (document) => (await model.compare(one, document)).score));
    expect(candidates[0]).toMatchObject({
      rank: 1,
      documents: 4,
      score: expect.closeTo(scores.reduce((a, b) => a + b) / 4, 9),
    });
    expect(candidates.map(({ score }) => score)).toEqual(
      candidates.map(({ score }) => score).sort((a, b) => b - a),
    );
    expect(warnings).toEqual([expect.stringContaining('matches itself')]);
  });

  test("leaves out a corpus document's own conversation", async () => {
    const { candidates } = await identify(model, corpus, { id: documents[0].id });
    const reduced = candidates.filter((candidate) => candidate.documents === 3).map(({ speaker }) => speaker);
    expect(reduced.sort()).toEqual([documents[0].speaker, documents[1].speaker].sort());
    await expect(identify(model, corpus, { id: 'nope' })).rejects.toThrow('no document "nope"');
  });
});
