import type { CommandSpec } from '../command.js';

export const runtimeCommands: CommandSpec[] = [];
