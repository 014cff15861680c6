import type { CommandSpec } from '../command.js';
import { benchmarkCommands } from './benchmark.js';
import { dataCommands } from './data.js';
import { exportSpec } from './export.js';
import { peopleCommands } from './people.js';
import { runtimeCommands } from './runtime.js';
import { scoringCommands } from './scoring.js';
import { sweepsCommands } from './sweeps.js';
import { trainingCommands } from './training.js';
import { verifyCommands } from './verify.js';

/** In the order of --help. A new command joins its group's list, in that group's file. */
export const commands: CommandSpec[] = [
  ...runtimeCommands,
  ...dataCommands,
  ...trainingCommands,
  ...scoringCommands,
  ...verifyCommands,
  ...peopleCommands,
  exportSpec,
  ...benchmarkCommands,
  ...sweepsCommands,
];
