// The entry point.
import { createParser } from './parser.js';

const USAGE_EXIT_CODE = 2;

await createParser(process.argv.slice(2), {
  run: async (name, args) => {
    const { execute } = await import('./execute.js');
    process.exitCode = await execute(name, args);
  },
  refuse: (message) => {
    process.stderr.write(`error: ${message}\n`);
    process.exit(USAGE_EXIT_CODE);
  },
}).parseAsync();
