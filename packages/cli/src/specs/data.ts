import type { CommandSpec } from '../command.js';

export const dataCommands: CommandSpec[] = [];
