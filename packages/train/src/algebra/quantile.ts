/** The value whose rank is nearest to this share of the way from the least to the greatest. */
export function quantile(values: readonly number[], share: number): number {
  return Float64Array.from(values).sort()[Math.round(share * (values.length - 1))];
}
