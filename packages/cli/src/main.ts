// The entry point.
import { createParser } from './parser.js';

const USAGE_EXIT_CODE = 2;

// Work goes on when nobody reads about it: a closed pipe or a full log must not end a run. `execute` looks at
// whether the result itself was written.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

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
