import type { CommandSpec } from '../command.js';

export const scoringCommands: CommandSpec[] = [];
