// A page on what drove one verification: the features for and against, and where the encoder looked.
import { type TaskOptions, groupBy, sum } from '@parlance/core';
import { tableToHtml } from '@parlance/eval';
import { type PageSection, escapeHtml, htmlFigure, htmlPage } from '@parlance/eval/internal';
import { spokenWords } from '@parlance/data';
import type { Attention, Contribution, Model } from '@parlance/models';
import { type Recordings, joinRecordings } from './sample.js';
import type { Verification } from './verify.js';
import { describeVerification } from './wording.js';

/** The settings of `explanationPage`. */
export interface ExplanationOptions extends TaskOptions {
  /** What to call the two sides, such as their file names. */
  names?: readonly [left: string, right: string];
}

const FEATURES_SHOWN = 20;
const BAR_PIXELS = 110;
/** Shading is full at this quantile, so that one outlier does not wash out the rest. */
const FULL_SHADE_QUANTILE = 0.99;
const COLOURS = { for: '0 114 178', against: '213 94 0', attention: '230 159 0' };

const STYLE = `
.verdict { margin-top: 24px; font-size: 20px; font-weight: 600; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 20px; }
dt { color: var(--muted); }
dd { margin: 0; }
.bar { display: inline-block; height: 10px; border-radius: 2px; }
code { white-space: pre; }
.sides { display: grid; grid-template-columns: 1fr 1fr; gap: 24px; }
.sides figure { min-width: 0; }
.speech { max-height: 560px; padding: 8px 12px; overflow-y: auto; border: 1px solid var(--line); border-radius: 6px; font-size: 14px; }
.speech p { margin: 5px 0; }
.speech span { border-radius: 3px; }
`;

/** The page holds both transcripts, so it is as private as they are. */
export async function explanationPage(
  model: Model,
  [left, right]: readonly [Recordings, Recordings],
  result: Verification,
  options: ExplanationOptions = {},
): Promise<string> {
  const { names = ['Left', 'Right'] } = options;
  const texts = [
    joinRecordings(model, left, 'The left text'),
    joinRecordings(model, right, 'The right text'),
  ];
  const trimmed = { ...options, trimmed: true };
  const contributions = await model.explain(texts[0], texts[1], trimmed);
  const attention = [await model.attention(texts[0], trimmed), await model.attention(texts[1], trimmed)];
  const unit = result.llr === undefined ? 'score' : 'log-likelihood ratio';
  const sideBySide = (sides: string[]): string =>
    `<div class="sides">${sides.map((html, side) => htmlFigure(names[side], `<div class="speech">${html}</div>`)).join('')}</div>`;

  const sections: PageSection[] = [];
  if (contributions.length > 0) sections.push(featureSection(contributions, unit));
  if (attention[0] && attention[1]) {
    sections.push({
      title: 'Attention',
      introduction:
        "Darker tokens weighed more in that text's vector. Attention shows where the encoder looked, not which way it was swayed.",
      html: sideBySide([attentionHtml(attention[0]), attentionHtml(attention[1])]),
    });
  }
  const words = new Map(
    contributions.filter(({ view }) => view === 'words').map((item) => [item.feature, item.contribution]),
  );
  if (words.size > 0 || !attention[0]) {
    const key = words.size > 0 ? ' Blue words speak for one speaker, and orange words for two.' : '';
    const opaque =
      sections.length === 0 ? ' This kind of model has neither features nor attention to show.' : '';
    sections.push({
      title: 'Transcripts',
      introduction: `As the model read them, after trimming and normalisation.${key}${opaque}`,
      html: sideBySide(texts.map((text) => wordsHtml(model.prepareText(text, trimmed).utterances, words))),
    });
  }
  return htmlPage({
    title: 'Verification',
    subtitle: `${names[0]} against ${names[1]}, by the model ${model.stored.name}`,
    style: STYLE,
    body: summaryHtml(result),
    sections,
  });
}

function summaryHtml(result: Verification): string {
  const { headline, facts, caveat } = describeVerification(result);
  return [
    `<p class="verdict">${escapeHtml(headline)}</p>`,
    `<dl>${facts.map(([label, value]) => `<dt>${label}</dt><dd>${escapeHtml(value)}</dd>`).join('')}</dl>`,
    ...result.warnings.map((warning) => `<p class="warning">${escapeHtml(warning)}</p>`),
    `<p class="note">${caveat}</p>`,
  ].join('\n');
}

function featureSection(contributions: readonly Contribution[], unit: string): PageSection {
  const features = contributions.filter(({ view }) => view !== 'remainder');
  const largest = Math.abs(contributions[0].contribution);
  const strongest = (caption: string, sign: 1 | -1): string => {
    const rows = features
      .filter(({ contribution }) => Math.sign(contribution) === sign)
      .slice(0, FEATURES_SHOWN)
      .map(({ view, feature, leftCount, rightCount, contribution }) => {
        const bar = `width:${Math.round((BAR_PIXELS * Math.abs(contribution)) / largest)}px;background:rgb(${colourOf(contribution)})`;
        const numbers = [
          ...(view === 'habits' ? ['', ''] : [leftCount, rightCount]),
          signed(contribution),
        ].map((value) => `<td class="number">${value}</td>`);
        return `<tr><td><code dir="auto">${escapeHtml(showSpaces(feature))}</code></td><td>${escapeHtml(view)}</td>${numbers.join('')}<td><span class="bar" style="${bar}"></span></td></tr>`;
      });
    const head = ['left', 'right', 'effect'].map((label) => `<th class="number">${label}</th>`).join('');
    return rows.length === 0
      ? ''
      : htmlFigure(
          caption,
          `<table><thead><tr><th>feature</th><th>kind</th>${head}<th></th></tr></thead><tbody>${rows.join('\n')}</tbody></table>`,
        );
  };
  const byKind = tableToHtml({
    caption: 'By kind of feature',
    columns: [
      { label: 'kind' },
      { label: 'features' },
      ...['for', 'against', 'net'].map((label) => ({ label, digits: 3 })),
    ],
    rows: [
      ...groupBy(contributions, ({ view, feature }) =>
        view === 'remainder' ? `remainder: ${feature}` : view,
      ),
      [`total: the ${unit}`, contributions] as const,
    ].map(([kind, members]) => {
      const effects = members.map(({ contribution }) => contribution);
      return [
        kind,
        members.filter(({ view }) => view !== 'remainder').length,
        sum(effects.filter((effect) => effect > 0)),
        sum(effects.filter((effect) => effect < 0)),
        sum(effects),
      ];
    }),
  });
  return {
    title: 'Features',
    introduction:
      `The effects add up to the ${unit}. What no feature of the two texts accounts for is shown as a remainder. ` +
      "Left and right are a feature's counts. A word's effect includes that of its spelling.",
    html: `<div class="row">${strongest('For one speaker', 1)}${strongest('For two speakers', -1)}</div>${byKind}`,
  };
}

function attentionHtml(attention: Attention): string {
  const full = fullShade(attention.flatMap((tokens) => tokens.map(({ weight }) => weight)));
  return paragraphs(
    attention.map((tokens) =>
      tokens
        .map(({ text, weight }) =>
          shaded(text, COLOURS.attention, weight / full, `${(100 * weight).toFixed(3)}%`),
        )
        .join(' '),
    ),
  );
}

function wordsHtml(utterances: readonly string[], effects: ReadonlyMap<string, number>): string {
  const full = fullShade([...effects.values()].map(Math.abs));
  const piece = (text: string): string => {
    const effect =
      effects.get(text.toLowerCase().replaceAll('’', "'")) ?? effects.get(spokenWords([text]).join());
    return effect
      ? shaded(text, colourOf(effect), Math.abs(effect) / full, signed(effect))
      : escapeHtml(text);
  };
  return paragraphs(
    utterances.map((utterance) =>
      utterance
        .split(/(\p{sc=Han}|[\p{L}\p{M}\p{N}'’-]+)/u)
        .map(piece)
        .join(''),
    ),
  );
}

function fullShade(sizes: readonly number[]): number {
  return Float64Array.from(sizes).sort()[Math.floor(FULL_SHADE_QUANTILE * sizes.length)] || 1;
}

function shaded(text: string, colour: string, strength: number, tip: string): string {
  return `<span style="background:rgb(${colour}/${Math.round(60 * Math.min(strength, 1))}%)" title="${tip}">${escapeHtml(text)}</span>`;
}

const paragraphs = (lines: string[]): string => lines.map((line) => `<p dir="auto">${line}</p>`).join('\n');
const colourOf = (effect: number): string => (effect > 0 ? COLOURS.for : COLOURS.against);
const signed = (effect: number): string => `${effect > 0 ? '+' : ''}${effect.toPrecision(2)}`;
/** A space at the edge of a character n-gram is part of it. */
const showSpaces = (feature: string): string => feature.replace(/^ | $/g, '␣');
