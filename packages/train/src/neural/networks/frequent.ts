// Finds the most frequent entries that several speakers use, which keeps names and account numbers out of models.

export class FrequentEntries {
  readonly #entries = new Map<string, { count: number; speakers: string[] }>();

  constructor(private readonly minSpeakers: number) {}

  add(entry: string, speaker: string, count = 1): void {
    let seen = this.#entries.get(entry);
    if (!seen) this.#entries.set(entry, (seen = { count: 0, speakers: [] }));
    seen.count += count;
    if (seen.speakers.length < this.minSpeakers && !seen.speakers.includes(speaker))
      seen.speakers.push(speaker);
  }

  top(limit: number): string[] {
    return [...this.#entries]
      .filter(([, { speakers }]) => speakers.length >= this.minSpeakers)
      .sort(([a, first], [b, second]) => second.count - first.count || (a < b ? -1 : 1))
      .slice(0, limit)
      .map(([entry]) => entry);
  }
}
