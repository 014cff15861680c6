// Finds the changes of type that would break a program written against a release. Additions are none: a new
// export, member, optional parameter or choice.
import type { ApiTypes, ObjectNode, Signature, Slot, TypeNode } from './api-types.js';

/** Whether the library gives values of a type to the program, or takes them from it. */
type Flow = 'gives' | 'takes';

const OPPOSITE = { gives: 'takes', takes: 'gives' } as const;

/** One line for each export that no longer does what it did. `written` names the types that users implement. */
export function typeBreaks(released: ApiTypes, current: ApiTypes, written: readonly string[] = []): string[] {
  const comparison = new Comparison(released.types, current.types);
  return Object.entries(released.exports).flatMap(([name, before]) => {
    const after = current.exports[name];
    const flow = written.includes(name) ? 'takes' : 'gives';
    const problem = after === undefined ? ' is gone' : comparison.types(before, after, flow);
    return problem ? [name + problem] : [];
  });
}

/** Each method returns the path to the first problem, and what it is. */
class Comparison {
  readonly #known = new Map<string, string | undefined>();

  constructor(
    private readonly before: TypeNode[],
    private readonly after: TypeNode[],
  ) {}

  types(before: number, after: number, flow: Flow): string | undefined {
    const key = `${before} ${after} ${flow}`;
    if (!this.#known.has(key)) {
      // A type that holds itself is taken to be sound until a member shows otherwise.
      this.#known.set(key, undefined);
      this.#known.set(key, this.#unions(before, after, flow));
    }
    return this.#known.get(key);
  }

  #unions(before: number, after: number, flow: Flow): string | undefined {
    const [olds, news] = [membersOf(this.before, before), membersOf(this.after, after)];
    const [source, target] = flow === 'gives' ? [news, olds] : [olds, news];
    if (target.some((node) => ['unknown', 'any'].includes(nameOf(node)))) return undefined;
    if (flow === 'gives' && nameOf(olds[0]) === 'void') return undefined;
    const unexpected = source.find((node) => !target.some((other) => familyOf(other) === familyOf(node)));
    if (unexpected) return ` ${flow === 'gives' ? 'may now be' : 'may no longer be'} ${nameOf(unexpected)}`;
    for (const old of olds) {
      const relatives = news.filter((node) => familyOf(node) === familyOf(old));
      const problems = relatives.map((node) => this.#nodes(old, node, flow));
      // The variant that matched furthest is the one that was meant.
      if (problems.length > 0 && !problems.includes(undefined)) return problems.sort(deepestFirst)[0];
    }
    return undefined;
  }

  #nodes(old: TypeNode, now: TypeNode, flow: Flow): string | undefined {
    if (old.kind === 'primitive' && now.kind === 'primitive') {
      const isKept = now.literal === undefined || now.literal === old.literal;
      return isKept || (flow === 'gives' && old.literal === undefined)
        ? undefined
        : ` has lost ${nameOf(old)}`;
    }
    if (old.kind === 'foreign' && now.kind === 'foreign')
      return first(old.arguments, (type, index) => at('<>', this.types(type, now.arguments[index], flow)));
    if (old.kind === 'schema' && now.kind === 'schema')
      return this.types(old.input, now.input, 'takes') ?? this.types(old.output, now.output, 'gives');
    return old.kind === 'object' && now.kind === 'object' ? this.#objects(old, now, flow) : undefined;
  }

  #objects(old: ObjectNode, now: ObjectNode, given: Flow): string | undefined {
    const flow = old.isInstance ? 'gives' : given;
    const demanded = Object.keys(now.members).find(
      (name) => !old.members[name] && !now.members[name].optional,
    );
    return (
      first(Object.entries(old.members), ([name, slot]) =>
        at(`.${name}`, this.#slots(slot, now.members[name], flow)),
      ) ??
      (flow === 'takes' && demanded ? `.${demanded} is new and required` : undefined) ??
      first(old.signatures, (signature) => {
        const problems = now.signatures.map((other) => this.#signatures(signature, other, flow));
        return problems.includes(undefined) ? undefined : (problems[0] ?? ' can no longer be called');
      })
    );
  }

  #signatures(old: Signature, now: Signature, flow: Flow): string | undefined {
    const added = now.parameters.slice(old.parameters.length);
    if (flow === 'gives' && added.some(({ optional }) => !optional)) return ' needs another argument';
    return (
      first(old.parameters, (slot, index) =>
        at(`(argument ${index + 1})`, this.#slots(slot, now.parameters[index], OPPOSITE[flow])),
      ) ?? at('()', this.types(old.result, now.result, flow))
    );
  }

  #slots(old: Slot, now: Slot | undefined, flow: Flow): string | undefined {
    if (!now) return ' is gone';
    if (flow === 'takes' && old.optional && !now.optional) return ' is now required';
    return this.types(old.type, now.type, flow);
  }
}

function membersOf(types: TypeNode[], index: number): TypeNode[] {
  const node = types[index];
  return node.kind === 'union' ? node.members.map((member) => types[member]) : [node];
}

/** A new choice within a family, such as another string or another kind of settings, is an addition. */
function familyOf(node: TypeNode): string {
  return 'name' in node ? node.name : node.kind;
}

function nameOf(node: TypeNode): string {
  return (node.kind === 'primitive' && node.literal) || familyOf(node);
}

function deepestFirst(one = '', other = ''): number {
  const isOtherVariant = (problem: string): number => Number(/^\.kind has lost/.test(problem));
  return isOtherVariant(one) - isOtherVariant(other) || other.indexOf(' ') - one.indexOf(' ');
}

function at(step: string, problem: string | undefined): string | undefined {
  return problem && step + problem;
}

function first<Item>(
  items: readonly Item[],
  problemOf: (item: Item, index: number) => string | undefined,
): string | undefined {
  return items.map(problemOf).find((problem) => problem !== undefined);
}
