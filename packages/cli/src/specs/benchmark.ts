import type { CommandSpec } from '../command.js';

export const benchmarkCommands: CommandSpec[] = [];
