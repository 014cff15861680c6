// A real MLflow server for tests: SQLite, no telemetry, on the loopback address.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

export class MlflowServer {
  #port = 0;
  #process?: ChildProcess;

  constructor(
    readonly python: string,
    readonly folder: string,
  ) {}

  get uri(): string {
    return `http://127.0.0.1:${this.#port}`;
  }

  /** A second start has the same address and data. */
  async start(): Promise<void> {
    this.#port ||= await freePort();
    const flags = {
      host: '127.0.0.1',
      port: this.#port,
      workers: 1,
      'allowed-hosts': `127.0.0.1:${this.#port}`,
      'backend-store-uri': `sqlite:///${join(this.folder, 'mlflow.db')}`,
      'artifacts-destination': join(this.folder, 'artifacts'),
    };
    const args = [
      '-m',
      'mlflow',
      'server',
      ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
    ];
    const env = {
      ...process.env,
      MLFLOW_DISABLE_TELEMETRY: 'true',
      MLFLOW_ENABLE_WORKSPACES: 'true',
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: 'false',
    };
    // Its own process group, so that `stop` ends the worker too.
    const server = spawn(this.python, args, {
      cwd: this.folder,
      env,
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.#process = server;
    let log = '';
    server.stderr.on('data', (text: Buffer) => (log += text.toString()));
    while (
      !(await fetch(`${this.uri}/health`).then(
        (answer) => answer.ok,
        () => false,
      ))
    ) {
      if (server.exitCode !== null) throw new Error(`MLflow did not start:\n${log}`);
      await setTimeout(250);
    }
  }

  async stop(): Promise<void> {
    const server = this.#process;
    this.#process = undefined;
    if (!server?.pid || server.exitCode !== null) return;
    process.kill(-server.pid, 'SIGKILL');
    await once(server, 'close');
  }

  /** Calls the REST API without Parlance's client. With a body it is a POST. */
  async api<T>(endpoint: string, body?: object, { version = '2.0', workspace = 'default' } = {}): Promise<T> {
    const answer = await fetch(`${this.uri}/api/${version}/mlflow/${endpoint}`, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', 'x-mlflow-workspace': workspace },
      body: JSON.stringify(body),
    });
    if (!answer.ok) throw new Error(`${endpoint}: ${await answer.text()}`);
    return (await answer.json()) as T;
  }
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
