// Two network namespaces joined by a cable, which stand in for two machines. Nothing else can reach them.
import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';

/** Needs root and iproute2. */
export const CAN_MAKE_MACHINES =
  process.getuid?.() === 0 && spawnSync('unshare', ['-n', 'ip', 'link', 'add', 'type', 'veth']).status === 0;

export class TwoMachines {
  readonly addresses = ['192.0.2.1', '192.0.2.2'];
  /** Each holds a namespace open, until its input ends. */
  readonly #holders: ChildProcess[] = [];

  async start(): Promise<void> {
    while (this.#holders.length < this.addresses.length) {
      const holder = spawn('unshare', ['-n', 'sh', '-c', 'echo; exec cat']);
      this.#holders.push(holder);
      await once(holder.stdout, 'data');
    }
    this.run(
      0,
      'ip',
      'link',
      'add',
      'cable',
      'type',
      'veth',
      'peer',
      'name',
      'cable',
      'netns',
      `${this.#holders[1].pid}`,
    );
    for (const [machine, address] of this.addresses.entries()) {
      this.run(machine, 'ip', 'address', 'add', `${address}/24`, 'dev', 'cable');
      for (const device of ['lo', 'cable']) this.run(machine, 'ip', 'link', 'set', device, 'up');
    }
  }

  /** Put before a command, these words run it on that machine. */
  prefix(machine: number): string[] {
    return ['nsenter', '-t', `${this.#holders[machine].pid}`, '-n'];
  }

  run(machine: number, ...command: string[]): string {
    const [program, ...args] = [...this.prefix(machine), ...command];
    return execFileSync(program, args, { encoding: 'utf8' });
  }

  /** The addresses and ports on which anything listens there. */
  listeners(machine: number): string[] {
    return this.run(machine, 'ss', '--no-header', '-ltn').match(/\S+:\d+/g) ?? [];
  }

  stop(): void {
    for (const holder of this.#holders) holder.kill();
  }
}
