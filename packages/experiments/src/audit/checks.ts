// Turns the audit's measurements into passes and warnings.
import { percent } from '../scoring/cells.js';
import type { DomainLeak } from './domains.js';
import type { LayoutControl, LayoutFigures } from './layouts.js';
import type { SameTopicControl } from './same-topic-control.js';
import type { Shortcut } from './shortcuts.js';
import type { Slice } from './slices.js';
import type { TopicPreference } from './topic-preference.js';

export interface Symmetry {
  /** The largest change in a score when left and right are swapped, in standard deviations of the scores. */
  largestChange: number;
}

export interface Measurements {
  slices: Slice[];
  shortcuts: Shortcut[];
  symmetry?: Symmetry;
  topicPreference?: TopicPreference;
  sameTopicControl?: SameTopicControl;
  domainLeak?: DomainLeak;
  layoutControl?: LayoutControl;
}

export interface Check {
  name:
    | 'shortcuts'
    | 'matched trials'
    | 'symmetry'
    | 'topic difference'
    | 'same-topic control'
    | 'domain'
    | 'layout';
  status: 'pass' | 'warn' | 'skipped';
  message: string;
}

type Outcome = [Check['status'], string];

const MAX_SWAP_CHANGE = 0.01;
/** A preference for different topics counts when it is both this large and this many standard errors. */
const TOPIC_TOLERANCE = 0.05;
const TOPIC_STANDARD_ERRORS = 3;
/** Halves are shorter than documents, so the control may be this far below the hardest level. */
const CONTROL_TOLERANCE = 0.1;
const MAX_DOMAIN_AUC = 0.55;
/** What another layout may cost. False matches must also rise by a few trials, so that one or two do not decide. */
const LAYOUT_TOLERANCE = { falseMatchRate: 0.02, falseMatches: 3, cllr: 0.1, auc: 0.05 };
const NEEDS_MODEL: Outcome = ['skipped', 'It needs the model, not only its scores.'];

const figure = (value: number): string => value.toFixed(3);

export function checksOf(measured: Measurements): Check[] {
  const outcomes: [Check['name'], Outcome][] = [
    ['shortcuts', judgeShortcuts(measured)],
    ['matched trials', judgeMatched(measured)],
    ['symmetry', judgeSymmetry(measured)],
    ['topic difference', judgeTopicPreference(measured)],
    ['same-topic control', judgeControl(measured)],
    ['domain', judgeDomains(measured.domainLeak!)],
    ['layout', judgeLayouts(measured)],
  ];
  return outcomes.map(([name, [status, message]]) => ({ name, status, message }));
}

function judgeShortcuts({ shortcuts }: Measurements): Outcome {
  const problems = shortcuts[0].levels.flatMap(({ level }, index) => {
    const rivals = shortcuts
      .map(({ name, levels }) => ({ name, ...levels[index] }))
      .filter(({ modelLead }) => (modelLead.interval?.low ?? modelLead.difference) <= 0)
      .sort((one, other) => other.auc - one.auc);
    if (rivals.length === 0) return [];
    const { auc, modelLead } = rivals[0];
    const relation = rivals.some((rival) => rival.modelLead.difference > 0)
      ? 'not clearly better'
      : 'no better';
    const names = rivals.map((rival) => `${rival.name} (${figure(rival.auc)})`).join(', ');
    return `On ${level} the model (${figure(auc + modelLead.difference)}) is ${relation} than ${names}.`;
  });
  return problems.length > 0
    ? ['warn', problems.join(' ')]
    : ['pass', 'The model beats every shortcut at every level.'];
}

function judgeMatched({ slices }: Measurements): Outcome {
  const matched = slices.filter(({ kind }) => kind === 'matched');
  if (matched.length === 0)
    return ['skipped', 'There are no genders or roles to match on, or too few matched trials.'];
  const problems = matched.flatMap(({ name, levels }) =>
    levels
      .filter(({ auc, aucInterval }) => (aucInterval?.low ?? auc) <= 0.5)
      .map(
        ({ level, auc }) =>
          `On ${level} trials of the ${name}, AUC ${figure(auc)} is not clearly above chance.`,
      ),
  );
  if (problems.length > 0) return ['warn', problems.join(' ')];
  return ['pass', `It tells apart speakers of the ${matched.map(({ name }) => name).join(' and of the ')}.`];
}

function judgeSymmetry({ symmetry }: Measurements): Outcome {
  if (!symmetry) return NEEDS_MODEL;
  if (symmetry.largestChange <= MAX_SWAP_CHANGE)
    return ['pass', 'Swapping left and right leaves the scores as they are.'];
  return [
    'warn',
    `Swapping left and right moves a score by up to ${symmetry.largestChange.toFixed(2)} standard deviations.`,
  ];
}

function judgeTopicPreference({ topicPreference }: Measurements): Outcome {
  if (!topicPreference)
    return ['skipped', 'There are too few different-speaker pairs with and without a shared topic.'];
  const { value, standardError } = topicPreference;
  const fact =
    `Among different speakers, a pair that shares its topic outscores one that does not ${Math.round(100 * value)}% ` +
    'of the time (50% is indifferent).';
  if (0.5 - value <= Math.max(TOPIC_TOLERANCE, TOPIC_STANDARD_ERRORS * standardError)) return ['pass', fact];
  return ['warn', `The model rewards topic difference, which inflates hard and harder. ${fact}`];
}

function judgeControl({ sameTopicControl, slices, symmetry }: Measurements): Outcome {
  if (!symmetry) return NEEDS_MODEL;
  if (!sameTopicControl) return ['skipped', 'Too few conversations or topics have two of these speakers.'];
  const { auc, aucInterval, within, positives, negatives } = sameTopicControl;
  const interval = aucInterval ? ` [${figure(aucInterval.low)}, ${figure(aucInterval.high)}]` : '';
  const fact = `AUC is ${figure(auc)}${interval} on ${positives + negatives} pairs of halves from one ${within}`;
  if ((aucInterval?.low ?? auc) <= 0.5)
    return ['warn', `${fact}: not clearly above chance once topic cannot help.`];
  const hardest = slices.find(({ kind }) => kind === 'all')?.levels.at(-1);
  if (hardest && (aucInterval?.high ?? auc) < hardest.auc - CONTROL_TOLERANCE) {
    return [
      'warn',
      `${fact}, far below ${figure(hardest.auc)} on ${hardest.level}: topic may be doing the work there.`,
    ];
  }
  return ['pass', `${fact}.`];
}

function judgeDomains({ domains, crossing, levels, hidden }: DomainLeak): Outcome {
  const leaks = levels.filter(({ auc }) => auc > MAX_DOMAIN_AUC);
  const problems = hidden ? [hidden] : [];
  if (leaks.length > 0) {
    const figures = leaks.map(({ level, auc }) => `${figure(auc)} on ${level}`).join(', ');
    const cause =
      crossing > 0
        ? `${crossing} trials pair one domain with another. Draw them again with "parlance trials".`
        : 'Some domains have a larger share of same-speaker trials than others, so read the figures by domain.';
    problems.unshift(`The domains alone give an AUC of ${figures}. ${cause}`);
  }
  if (problems.length > 0) return ['warn', problems.join(' ')];
  return domains > 1
    ? ['pass', `The ${domains} domains do not give the answers away.`]
    : ['pass', 'The trials have one domain, and no second source shows in its texts.'];
}

function judgeLayouts({ layoutControl, symmetry }: Measurements): Outcome {
  if (!symmetry) return NEEDS_MODEL;
  if (!layoutControl) return ['skipped', 'The sample of trials has only one class.'];
  const { original, negatives, layouts } = layoutControl;
  const cases = layouts.flatMap(({ layout, both, one }) => [
    { name: `both texts as ${layout}`, ...both },
    { name: `one text as ${layout}`, ...one },
  ]);
  const worstIn = (measure: keyof LayoutFigures, sign = 1): { name: string; value: number; loss: number } => {
    const losses = cases.map(({ name, [measure]: value = 0 }) => ({
      ...{ name, value },
      loss: sign * (value - (original[measure] ?? 0)),
    }));
    return losses.sort((one, other) => other.loss - one.loss)[0];
  };
  const [matches, cllr, auc] = [worstIn('falseMatchRate'), worstIn('cllr'), worstIn('auc', -1)];
  if (
    matches.loss >
    Math.max(LAYOUT_TOLERANCE.falseMatchRate, (LAYOUT_TOLERANCE.falseMatches - 0.5) / negatives)
  ) {
    return [
      'warn',
      `With ${matches.name}, ${percent(matches.value)} of different speakers get 9 to 1 or more, against ` +
        `${percent(original.falseMatchRate!)} before. Do not trust the model on transcripts from another tool.`,
    ];
  }
  if (cllr.loss > LAYOUT_TOLERANCE.cllr)
    return ['warn', `With ${cllr.name}, Cllr rises from ${figure(original.cllr!)} to ${figure(cllr.value)}.`];
  if (auc.loss > LAYOUT_TOLERANCE.auc)
    return ['warn', `With ${auc.name}, AUC falls from ${figure(original.auc)} to ${figure(auc.value)}.`];
  const worst =
    original.cllr === undefined
      ? `AUC is at least ${figure(auc.value)}`
      : `false matches are at most ${percent(matches.value)} and Cllr at most ${figure(cllr.value)}`;
  return ['pass', `In ${layouts.length} other layouts, on both sides or on one, ${worst}.`];
}
