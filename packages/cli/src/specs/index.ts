import type { CommandSpec } from '../command.js';
import { benchmarkCommands } from './benchmark.js';
import { dataCommands } from './data.js';
import { exportSpec } from './export.js';
import { runtimeCommands } from './runtime.js';
import { scoringCommands } from './scoring.js';
import { sweepsCommands } from './sweeps.js';
import { trainingCommands } from './training.js';

export const commands: CommandSpec[] = [
  ...runtimeCommands,
  ...dataCommands,
  ...trainingCommands,
  ...scoringCommands,
  exportSpec,
  ...benchmarkCommands,
  ...sweepsCommands,
];
