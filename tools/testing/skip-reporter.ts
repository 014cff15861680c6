// Ends a test run by listing what it skipped and why. The reason comes from the condition that the test gave to
// skipIf or runIf, so no test can be left out of the list. A condition that is not in REASONS is quoted.
import { readFileSync } from 'node:fs';
import type { Reporter, TestCase, TestModule, TestSuite, Vitest } from 'vitest/node';

const REASONS: [condition: RegExp, reason: string][] = [
  [/\bPYTHON\b/, 'PARLANCE_TEST_PYTHON must name a Python that has tools/requirements.txt'],
  [/\bTEST_DATA\b/, 'PARLANCE_TEST_DATA must name a folder of real corpora'],
  [/\bCUDA_BUILD\b/, "PARLANCE_TEST_CUDA_BUILD must name the CUDA wheel's libtensorflow_cc.so.2"],
  [/\bTEST_DEVICE\b/, 'There must be a GPU, and the command must be `npm run test:gpu`'],
  [/\bCAN_RUN_SLURM\b/, "There must be root, iproute2, and Debian's slurmctld, slurmd and slurm-client"],
  [/\bCAN_MAKE_MACHINES\b/, 'There must be root, iproute2 and network namespaces'],
  [/\bhasDriver\b/, "NVIDIA's driver must be absent"],
  [/'linux'/, 'The system must be Linux'],
  [/'cc'/, 'There must be a C compiler'],
  [/'\.git'/, 'The folder must be a git checkout'],
];

/** A call of skipIf or runIf, whose condition may hold brackets two deep. */
const CONDITIONAL = /(?:skipIf|runIf)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/;

export default class SkipReporter implements Reporter {
  #vitest!: Vitest;

  onInit(vitest: Vitest): void {
    this.#vitest = vitest;
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    // With -t, the user chose what to skip.
    if (this.#vitest.config.testNamePattern) return;
    const counts = new Map<string, Map<string, number>>();
    for (const { children, relativeModuleId } of modules) {
      for (const test of children.allTests('skipped')) {
        const { reason, title } = explainSkip(test);
        const places = counts.get(reason) ?? new Map<string, number>();
        const place = `${relativeModuleId}: ${title}`;
        counts.set(reason, places.set(place, (places.get(place) ?? 0) + 1));
      }
    }
    const lines = [...counts].flatMap(([reason, places]) => [
      `Skipped. ${reason}:`,
      ...[...places].map(([place, count]) => `  ${place}${count > 1 ? ` (${count} tests)` : ''}`).sort(),
    ]);
    this.#vitest.logger.log(lines.join('\n') || 'No test was skipped.');
  }
}

function explainSkip(test: TestCase): { reason: string; title: string } {
  const result = test.result();
  if (result.state === 'skipped' && result.note) return { reason: result.note, title: test.name };
  const outermostFirst: (TestCase | TestSuite)[] = [test];
  while (outermostFirst[0].parent.type === 'suite') outermostFirst.unshift(outermostFirst[0].parent);
  for (const task of outermostFirst.filter(({ options }) => options.mode === 'skip')) {
    const call = conditionOf(task);
    if (!call) continue;
    const reasons = REASONS.filter(([condition]) => condition.test(call)).map(([, reason]) => reason);
    return { reason: reasons.join('. ') || `The test says ${call}`, title: task.name };
  }
  const reason = test.options.mode === 'run' ? 'The set-up failed' : 'The test has no condition, and is off';
  return { reason, title: outermostFirst[0].name };
}

function conditionOf({ module, location }: TestCase | TestSuite): string | undefined {
  const lines = readFileSync(module.moduleId, 'utf8').split('\n').slice(0, location?.line);
  // The location is that of the title, which a table of cases puts some lines below the start.
  const start = lines.findLastIndex((line) => /^\s*(describe|test)\b/.test(line));
  return CONDITIONAL.exec(lines.slice(start).join('\n'))?.[0].replace(/\s+/g, ' ');
}
