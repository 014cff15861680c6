// Nested settings as dotted keys, which is how --set, MLflow's params and comparisons name them.

/** `{ a: { b: 1 } }` becomes `a.b → 1`. A list of plain values stays whole. */
export function flattenSettings(settings: unknown, prefix = ''): Map<string, unknown> {
  const isBranch = (value: unknown): value is object => typeof value === 'object' && value !== null;
  const entries = isBranch(settings) ? Object.entries(settings) : [];
  const isLeaf = Array.isArray(settings) ? !settings.some(isBranch) : entries.length === 0;
  if (isLeaf) return new Map(settings === undefined || prefix === '' ? [] : [[prefix, settings]]);
  return new Map(
    entries.flatMap(([key, value]) => [...flattenSettings(value, prefix ? `${prefix}.${key}` : key)]),
  );
}

/** One phrase for each key that differs, such as `training.epochs was 3 and is now 5`. */
export function describeChanges(before: unknown, after: unknown): string[] {
  const [old, current] = [flattenSettings(before), flattenSettings(after)];
  const show = (value: unknown): string => JSON.stringify(value) ?? 'unset';
  return [...new Set([...old.keys(), ...current.keys()])]
    .filter((key) => show(old.get(key)) !== show(current.get(key)))
    .map((key) => `${key} was ${show(old.get(key))} and is now ${show(current.get(key))}`);
}
