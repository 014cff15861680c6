import type { CommandSpec } from '../command.js';
import { common } from './common.js';

export const runsSpec = {
  name: 'runs',
  summary: 'List or compare run folders, or send them to MLflow',
  positionals: {
    action: { choices: ['list', 'compare', 'sync'], demandOption: true, describe: 'What to do' },
    folders: { type: 'string', array: true, describe: 'Runs, or folders to search (default: this one)' },
  },
  options: {
    metric: { type: 'string', describe: 'list: show this final metric and sort by it, highest first' },
    force: { ...common.force, describe: 'sync: send everything again, for a server that lost data' },
  },
  examples: [
    ['$0 runs list runs --metric dev/auc', 'Rank the runs under a folder'],
    ['$0 runs compare runs/a runs/b', 'Show the settings that differ, and the results'],
    ['$0 runs sync runs', 'Send MLFLOW_TRACKING_URI what it is missing'],
  ],
} as const satisfies CommandSpec;

export const sweepsCommands: CommandSpec[] = [runsSpec];
