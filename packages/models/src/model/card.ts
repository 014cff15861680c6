// The model card: what a model is, what it was fitted on, how it did on dev, and what it must not be used for.
import type { Calibration } from '../calibration/schema.js';
import { isScored } from '../phrases/phrases.js';
import type { StoredModel } from './description.js';

const LIMITS = [
  'A score is not forensic evidence, and must not be the only ground for a decision about a person.',
  'The likelihood ratio holds for texts like the calibration texts. For another domain, language or ' +
    'transcription style, run `parlance adapt` on examples of it.',
  'The model can link speakers whose voices were anonymised, because it reads only their words.',
];

export function modelCard(stored: StoredModel): string {
  const { training, calibration, trimming } = stored;
  const facts: [string, string | number | undefined][] = [
    ['Encoder', describeEncoder(stored)],
    ['Scorer', stored.scorer.kind],
    ['Line breaks', stored.lines && 'also read, where both texts are cut as in training'],
    ['Shared phrases', isScored(stored.phrases) ? 'scored, less what a shared subject explains' : undefined],
    ['Normalisation', stored.normalisation],
    ['Utterances skipped at the start of raw text', trimming.skipUtterances],
    ['Training documents', training?.documents],
    ['Training speakers', training?.speakers.train.length],
    ['Words in a training document (median)', training?.text.words.median],
    ['Corpus hash', training?.corpusHash],
    ['Seed', training?.seed],
  ];
  const metrics = Object.entries(training?.metrics ?? {}).filter(([name]) => name.startsWith('dev/'));
  const sections = [
    '---\nlibrary_name: parlance\ntags:\n  - authorship-verification\n  - speaker-verification\n---',
    `# ${plain(stored.name)}`,
    'A Parlance model. It scores how likely two transcripts are to come from the same speaker.',
    '```sh\nparlance verify --model PATH_TO_THIS_FOLDER left.txt right.txt\n```',
    table(['Property', 'Value'], facts),
    '## Calibration',
    calibration ? describeCalibration(calibration) : 'None: the model gives scores, not likelihood ratios.',
    ...(metrics.length > 0
      ? [
          '## Results on dev',
          'Dev also served to select and calibrate the model. Use `parlance evaluate` for a figure on test.',
          table(
            ['Metric', 'Value'],
            metrics.map(([name, value]) => [name, value.toFixed(4)]),
          ),
        ]
      : []),
    '## Limits',
    LIMITS.map((limit) => `- ${limit}`).join('\n'),
    ...(stored.notes ? [stored.notes.trim()] : []),
  ];
  return `${sections.join('\n\n')}\n`;
}

function describeEncoder({ encoder, members = [] }: StoredModel): string {
  return encoder?.kind ?? `fusion of ${members.map(describeEncoder).join(', ')}`;
}

function describeCalibration({
  positives,
  negatives,
  speakers,
  prior,
  crossFittedCllr,
  assumed,
}: Calibration): string {
  if (assumed) {
    return `Made without speaker labels, from ${speakers} voices. How alike one speaker's texts are is taken from other corpora, and was not measured here.`;
  }
  const held =
    crossFittedCllr === undefined
      ? ''
      : ` Cross-fitted by speaker, its Cllr is ${crossFittedCllr.toFixed(3)}.`;
  return (
    `Fitted at a prior of ${prior} on ${speakers} speakers: ${positives} same-speaker trials, and different-speaker ` +
    `trials of which ${negatives.unrelated} are unrelated, ${negatives.sameTopic} share a topic and ` +
    `${negatives.sameConversation} share a conversation.${held}`
  );
}

function table(head: [string, string], rows: readonly [string, string | number | undefined][]): string {
  const known = rows
    .filter(([, value]) => value !== undefined)
    .map((row) => row.map((cell) => plain(String(cell))));
  return [head, ['---', '---'], ...known].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Text that Markdown shows as it is. */
function plain(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|&#!]/g, '\\$&');
}
