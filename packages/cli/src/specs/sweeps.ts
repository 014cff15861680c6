import type { CommandSpec } from '../command.js';

export const sweepsCommands: CommandSpec[] = [];
