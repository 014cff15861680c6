// Real Slurm daemons for tests: one node, in a network namespace of its own because it has no authentication.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const START_ATTEMPTS = 240;

/** Needs root, iproute2 and Debian's slurmctld, slurmd and slurm-client. */
export const CAN_RUN_SLURM =
  process.getuid?.() === 0 &&
  spawnSync('unshare', ['-n', 'which', 'slurmctld', 'slurmd', 'sbatch', 'ip']).status === 0;

export class SlurmCluster {
  #daemons?: ChildProcess;

  constructor(readonly folder: string) {}

  /** With these variables, sbatch and the other clients talk to this cluster. */
  get env(): NodeJS.ProcessEnv {
    return {
      SLURM_CONF: join(this.folder, 'slurm.conf'),
      PATH: `${join(this.folder, 'bin')}:${process.env.PATH}`,
    };
  }

  async start(): Promise<void> {
    const { folder } = this;
    for (const name of ['bin', 'state', 'spool']) mkdirSync(join(folder, name), { recursive: true });
    writeFileSync(join(folder, 'slurm.conf'), this.#configuration());
    // Without a second address, Slurm cannot resolve its own.
    const script =
      'ip link set lo up; ip addr add 127.0.0.2/8 dev lo; slurmctld -D & slurmd -D -N node & wait';
    const env = { ...process.env, SLURM_CONF: this.env.SLURM_CONF };
    this.#daemons = spawn('unshare', ['-n', 'sh', '-c', script], { env, detached: true, stdio: 'ignore' });
    for (const client of ['sbatch', 'srun', 'squeue', 'scancel', 'scontrol', 'sinfo']) {
      const real = spawnSync('which', [client], { encoding: 'utf8' }).stdout.trim();
      const wrapper = `#!/bin/sh\nexec nsenter -t ${this.#daemons.pid} -n ${real} "$@"\n`;
      writeFileSync(join(folder, 'bin', client), wrapper, { mode: 0o755 });
    }
    for (let attempt = 0; attempt < START_ATTEMPTS; attempt++) {
      await setTimeout(250);
      if (this.run('sinfo', '--noheader', '--format=%t').includes('idle')) return;
    }
    throw new Error(`Slurm did not start:\n${readFileSync(join(folder, 'slurmd.log'), 'utf8')}`);
  }

  run(client: string, ...args: string[]): string {
    return spawnSync(client, args, { env: { ...process.env, ...this.env }, encoding: 'utf8' }).stdout;
  }

  async stop(): Promise<void> {
    if (!this.#daemons?.pid || this.#daemons.exitCode !== null) return;
    this.run('scancel', '--partition=short');
    process.kill(-this.#daemons.pid, 'SIGKILL');
    await once(this.#daemons, 'close');
  }

  #configuration(): string {
    const { folder } = this;
    return `ClusterName=test
SlurmctldHost=${hostname().split('.')[0]}(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
DefMemPerCPU=1000
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
SlurmctldLogFile=${folder}/slurmctld.log
SlurmdLogFile=${folder}/slurmd.log
GresTypes=gpu
NodeName=node NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=short Nodes=node Default=YES State=UP
`;
  }
}
