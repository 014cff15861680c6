import type { CommandSpec } from '../command.js';

export const trainingCommands: CommandSpec[] = [];
