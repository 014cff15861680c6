export {
  type ChartAxis,
  type ChartOptions,
  type ChartPoint,
  type MatrixCell,
  type TrainingPoint,
  lineChart,
  matrixChart,
  scatterChart,
  trainingChart,
} from './charts.js';
export { type Chart, renderChart } from './render-chart.js';
export {
  type ScoreSeries,
  detChart,
  distributionChart,
  reliabilityChart,
  rocChart,
  tippettChart,
} from './score-charts.js';
export { type JsonTable, tableToHtml, tableToJson, tableToLatex, tableToMarkdown } from './table-formats.js';
export type { ReportTable, TableCell, TableColumn, TableRow } from './table.js';
