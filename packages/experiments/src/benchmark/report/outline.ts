// What a benchmark's report says, before it is written in any format.
import type { Chart, ReportTable } from '@parlance/eval';

/** `name` is the table's key in results.json, or the figure's file name. A folded block starts closed on the page. */
export type Block = { name: string; folded?: boolean } & (
  { table: ReportTable } | { caption: string; chart: Chart }
);

export interface Section {
  title: string;
  introduction?: string;
  blocks: Block[];
}
