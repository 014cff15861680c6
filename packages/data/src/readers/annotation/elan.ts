// ELAN's annotation documents. An annotation lies between two time slots, or refers to one on the tier above.
import { InputError } from '@parlance/core';
import { extensionOf } from '../../files/source.js';
import { walkXml } from '../../files/xml.js';
import { LIMITS } from '../../limits.js';
import type { TranscriptReader } from '../reader.js';
import { type Tier, isAboutSpeech, turnsOfTiers } from './tiers.js';

type Attributes = Partial<Record<string, string>>;

interface Annotation {
  attributes: Attributes;
  text: string;
}

export const elanReader: TranscriptReader = {
  extensions: ['eaf'],
  otherNames: ['eaf'],
  hasAnyExtension: true,
  recognises: async (source, peek) =>
    extensionOf(source) === 'eaf' || /^\s*<[^]{0,999}<ANNOTATION_DOCUMENT\b/.test(await peek.head()),
  parse: (text, path, context) => turnsOfTiers(tiersIn(text, path), path, context),
};

function tiersIn(xml: string, path: string): Tier[] {
  const times = new Map<string | undefined, number>();
  const closedTypes = new Set<string | undefined>();
  const annotations = new Map<string | undefined, Annotation>();
  const tiers = new Map<string | undefined, { attributes: Attributes; own: Annotation[] }>();
  let own: Annotation[] = [];
  walkXml(xml, path, {
    open(name, attributes, parents) {
      if (parents.length === 0 && name !== 'ANNOTATION_DOCUMENT')
        throw new InputError(`${path} is XML, but not ELAN's.`);
      if (name === 'TIME_SLOT' && attributes.TIME_VALUE)
        times.set(attributes.TIME_SLOT_ID, Number(attributes.TIME_VALUE) / 1000);
      else if (name === 'LINGUISTIC_TYPE' && attributes.CONTROLLED_VOCABULARY_REF)
        closedTypes.add(attributes.LINGUISTIC_TYPE_ID);
      else if (name === 'TIER') {
        if (tiers.has(attributes.TIER_ID)) throw new InputError(`${path} has two tiers of one name.`);
        tiers.set(attributes.TIER_ID, { attributes, own: (own = []) });
      } else if (name === 'ALIGNABLE_ANNOTATION' || name === 'REF_ANNOTATION') {
        own.push({ attributes, text: '' });
        annotations.set(attributes.ANNOTATION_ID, own.at(-1)!);
      }
    },
    text(text, parents) {
      if (parents.at(-1) === 'ANNOTATION_VALUE' && own.length > 0) own.at(-1)!.text += text;
    },
  });

  const aligned = ({ attributes }: Annotation, depth = 0): Attributes => {
    const above =
      attributes.ANNOTATION_REF === undefined ? undefined : annotations.get(attributes.ANNOTATION_REF);
    return above && depth < LIMITS.depth ? aligned(above, depth + 1) : attributes;
  };
  return [...tiers.values()].map(({ attributes, own: annotated }): Tier => {
    const parent = attributes.PARENT_REF === undefined ? undefined : tiers.get(attributes.PARENT_REF);
    // Field linguists hang the text on a tier that only numbers the utterances, or is empty.
    const isUnderSpeech =
      parent &&
      (parent.attributes.PARENT_REF !== undefined ||
        (!isAboutSpeech(parent.attributes.TIER_ID ?? '') && parent.own.some(({ text }) => text.trim())));
    let [start, end] = [0, 0];
    return {
      name: attributes.TIER_ID ?? '',
      participant: attributes.PARTICIPANT || parent?.attributes.PARTICIPANT,
      isAnnotation: Boolean(isUnderSpeech) || closedTypes.has(attributes.LINGUISTIC_TYPE_REF),
      items: annotated.map((annotation) => {
        // A slot need not have a time.
        const { TIME_SLOT_REF1: from, TIME_SLOT_REF2: to } = aligned(annotation);
        start = times.get(from) ?? end;
        end = times.get(to) ?? start;
        return { text: annotation.text, start, end };
      }),
    };
  });
}
