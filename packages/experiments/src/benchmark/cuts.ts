// The part of each transcript that a model is shown.

/** The first or last `utterances`. `undefined` stands for the whole transcript. */
export interface Cut {
  part: 'first' | 'last';
  utterances: number;
}

export function applyCut<Text extends { utterances: readonly string[] }>(
  text: Text,
  cut: Cut | undefined,
): Text {
  if (!cut) return text;
  const { utterances } = text;
  return {
    ...text,
    utterances:
      cut.part === 'first' ? utterances.slice(0, cut.utterances) : utterances.slice(-cut.utterances),
  };
}

export function describeCut(cut: Cut | undefined): string {
  return cut ? `${cut.part} ${cut.utterances}` : 'all';
}
