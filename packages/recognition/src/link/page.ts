// A page for checking the groups: each person's voices, the least sure last, with a few of their words.
import { groupBy } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import { tableToHtml } from '@parlance/eval';
import { escapeHtml, htmlPage } from '@parlance/eval/internal';
import type { VoiceLink } from './link.js';
import { type LinkMeasures, linkMeasuresTable } from './measure.js';

const EXCERPT_CHARACTERS = 240;
const SURE = 0.9;

const STYLE = `
details { margin: 10px 0; }
summary { cursor: pointer; }
details table { width: 100%; margin: 8px 0 24px; table-layout: fixed; }
details th:first-child { width: 26%; }
details th:nth-child(2), details th:nth-child(3) { width: 80px; }
.doubt { background: #fff6e5; }
`;

/** The page quotes every voice, so it is as private as the corpus. */
export async function linkPage(
  corpus: Corpus,
  links: readonly VoiceLink[],
  measures?: LinkMeasures,
): Promise<string> {
  const excerpts = new Map<string, string>();
  for await (const documents of corpus.batches(links.map(({ id }) => corpus.rowOf(id)!))) {
    for (const { id, utterances } of documents) excerpts.set(id, escapeHtml(excerptOf(utterances)));
  }
  const table = (some: readonly VoiceLink[], sureOf: string): string => {
    const rows = some
      .toSorted((one, other) => (other.probability ?? -1) - (one.probability ?? -1))
      .map(({ id, status, probability }) => {
        const sure =
          status === 'named'
            ? 'named'
            : probability === undefined
              ? '–'
              : `${Math.floor(100 * probability)}%`;
        const words = corpus.entries[corpus.rowOf(id)!].wordCount;
        const mark = status === 'linked' && probability! < SURE ? ' class="doubt"' : '';
        return `<tr${mark}><td dir="auto">${escapeHtml(id)}</td><td class="number">${sure}</td><td class="number">${words}</td><td dir="auto">${excerpts.get(id)}</td></tr>`;
      });
    const head = `<th>voice</th><th class="number">${sureOf}</th><th class="number">words</th><th>from what they said</th>`;
    return `<table><thead><tr>${head}</tr></thead><tbody>\n${rows.join('\n')}\n</tbody></table>`;
  };
  const folded = (title: string, note: string, html: string, isOpen: boolean): string =>
    `<details${isOpen ? ' open' : ''}><summary><strong dir="auto">${escapeHtml(title)}</strong> <span class="note">${note}</span></summary>${html}</details>`;

  const withStatus = (...wanted: VoiceLink['status'][]): VoiceLink[] =>
    links.filter(({ status }) => wanted.includes(status));
  const people = [...groupBy(withStatus('named', 'linked'), ({ person }) => person)]
    .sort(([, one], [, other]) => other.length - one.length)
    .map(([person, own]) => {
      const doubtful = own.filter(({ probability = 0 }) => probability < SURE).length;
      return folded(
        person,
        `voices: ${own.length}; less than 90% sure: ${doubtful}`,
        table(own, 'sure'),
        true,
      );
    });
  const rest = (status: VoiceLink['status'], title: string, sureOf: string): string => {
    const own = withStatus(status);
    return own.length === 0 ? '' : folded(title, `voices: ${own.length}`, table(own, sureOf), false);
  };
  const alone =
    rest('alone', 'No match was sure enough', 'no match') +
    rest('unusable', "Too short, or too unlike the model's texts", '');
  return htmlPage({
    title: 'Who is who',
    subtitle: `The ${links.length} voices of ${corpus.name}`,
    style: STYLE,
    body:
      (measures ? tableToHtml(linkMeasuresTable(measures)) : '') +
      '<p class="note">These groups are statistical estimates, not forensic evidence.</p>',
    sections: [
      {
        title: 'People',
        introduction:
          'Check the shaded voices first. Correct or name a person in the "person" column of the links file, and give that file to ingest as --speaker-map.',
        html: people.join('\n') || '<p>No two voices were joined.</p>',
      },
      ...(alone ? [{ title: 'Voices left alone', html: alone }] : []),
    ],
  });
}

/** From the longest utterance on, since a greeting says little of who is speaking. */
function excerptOf(utterances: readonly string[]): string {
  const longest = utterances.reduce(
    (best, { length }, index) => (length > utterances[best].length ? index : best),
    0,
  );
  const characters = [
    ...utterances
      .slice(longest, longest + 8)
      .join(' / ')
      .slice(0, 4 * EXCERPT_CHARACTERS),
  ];
  return (
    characters.slice(0, EXCERPT_CHARACTERS).join('') + (characters.length > EXCERPT_CHARACTERS ? '…' : '')
  );
}
