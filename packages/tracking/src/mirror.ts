import type { TaskOptions } from '@parlance/core';
export interface Mirror {
  close(inAHurry: boolean): Promise<void>;
}
export function startMirror(folder: string, options: TaskOptions): Mirror | undefined {
  void [folder, options];
  return undefined;
}
