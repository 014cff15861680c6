// What workers send each other in a step.
import type { Tensors, Tfjs } from '@parlance/engine';
import type { WorkerGroup } from '@parlance/engine/internal';

/** Each tensor's sum over the workers. They travel as one buffer, because every exchange has a fixed cost. */
export function sumEach(tf: Tfjs, group: WorkerGroup | undefined, named: Tensors): Tensors {
  if (!group) return named;
  const tensors = Object.values(named);
  const total = group.sum(tf.concat(tensors.map((tensor) => tf.reshape(tensor, [tensor.size]))));
  let end = 0;
  return Object.fromEntries(
    Object.entries(named).map(([name, { size, shape }]) => {
      end += size;
      return [name, tf.reshape(tf.slice(total, end - size, size), shape)];
    }),
  );
}
