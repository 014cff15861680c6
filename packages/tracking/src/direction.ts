/** Whether the metric is an error or a cost, such as `dev/hard/eer`, so that the best run has the least of it. */
export function isLowerBetter(metric: string): boolean {
  return /eer|cllr|dcf|loss/i.test(metric.slice(metric.lastIndexOf('/') + 1));
}
