// Describes exported types as plain data, so that a release's can be stored and later ones compared with them.
import ts from 'typescript';

/** Types refer to each other by their index in `ApiTypes.types`. */
export type TypeNode =
  | { kind: 'primitive'; name: string; literal?: string }
  | { kind: 'union'; members: number[] }
  /** Declared by TypeScript or a dependency, so only its name and arguments are ours. */
  | { kind: 'foreign'; name: string; arguments: number[] }
  | { kind: 'schema'; input: number; output: number }
  | ObjectNode;

export interface ObjectNode {
  kind: 'object';
  /** Users get these from the library and do not write their own. */
  isInstance: boolean;
  members: Record<string, Slot>;
  signatures: Signature[];
}

export interface Slot {
  type: number;
  optional?: true;
}

export interface Signature {
  parameters: Slot[];
  result: number;
}

export interface ApiTypes {
  /** By such names as `data: value ingest` and `data: type Corpus`. */
  exports: Record<string, number>;
  types: TypeNode[];
}

const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  lib: ['lib.es2023.d.ts'],
  module: ts.ModuleKind.NodeNext,
  strict: true,
  types: ['node'],
  customConditions: ['parlance-source'],
};

/** `entries` gives each entry point's source file by its name. */
export function describeTypes(entries: Record<string, string>, options = OPTIONS): ApiTypes {
  const program = ts.createProgram(Object.values(entries), options);
  const checker = program.getTypeChecker();
  const describer = new Describer(checker);
  const exports: ApiTypes['exports'] = {};
  for (const [entry, path] of Object.entries(entries)) {
    const module = checker.getSymbolAtLocation(program.getSourceFile(path)!)!;
    const moduleType = checker.getTypeOfSymbol(module);
    for (const exported of checker.getExportsOfModule(module)) {
      const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      if (moduleType.getProperty(exported.name))
        exports[`${entry}: value ${exported.name}`] = describer.indexOf(checker.getTypeOfSymbol(symbol));
      if (symbol.flags & ts.SymbolFlags.Type)
        exports[`${entry}: type ${exported.name}`] = describer.indexOf(
          checker.getDeclaredTypeOfSymbol(symbol),
        );
    }
  }
  return { exports, types: describer.types };
}

class Describer {
  readonly types: TypeNode[] = [];
  readonly #indices = new Map<ts.Type, number>();

  constructor(private readonly checker: ts.TypeChecker) {}

  indexOf(type: ts.Type): number {
    let index = this.#indices.get(type);
    if (index === undefined) {
      this.#indices.set(type, (index = this.#indices.size));
      this.types[index] = this.#describe(type);
    }
    return index;
  }

  #describe(type: ts.Type): TypeNode {
    const { checker } = this;
    const indices = (types: readonly ts.Type[]): number[] => types.map((part) => this.indexOf(part));
    if (type.isUnion()) return { kind: 'union', members: indices(type.types) };
    if (type.flags & ts.TypeFlags.Instantiable) return { kind: 'primitive', name: 'generic' };
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) {
      const [name, own] = [checker.getBaseTypeOfLiteralType(type), type].map((part) =>
        checker.typeToString(part),
      );
      return { kind: 'primitive', name, ...(own !== name && { literal: own }) };
    }
    if (checker.isArrayType(type) || checker.isTupleType(type))
      return { kind: 'foreign', name: 'Array', arguments: indices([type.getNumberIndexType()!]) };
    if (type.getProperty('_zod')) {
      const [input, output] = indices(
        ['_input', '_output'].map((name) => checker.getTypeOfSymbol(type.getProperty(name)!)),
      );
      return { kind: 'schema', input, output };
    }
    if (isForeign(type.getSymbol())) {
      const isGeneric = (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference;
      const { typeParameters = [] } = isGeneric ? (type as ts.TypeReference).target : {};
      const given = isGeneric ? checker.getTypeArguments(type as ts.TypeReference) : [];
      const name = type.symbol.flags & ts.SymbolFlags.Module ? 'module' : stableName(type.symbol);
      return { kind: 'foreign', name, arguments: indices(given.slice(0, typeParameters.length)) };
    }
    return this.#describeObject(type);
  }

  #describeObject(type: ts.Type): ObjectNode {
    const { checker } = this;
    const slot = (symbol: ts.Symbol, isOptional: boolean): Slot => ({
      type: this.indexOf(checker.getTypeOfSymbol(symbol)),
      ...(isOptional && { optional: true }),
    });
    const members: ObjectNode['members'] = {};
    for (const property of type.getProperties().filter(isPublic))
      members[stableName(property)] = slot(property, !!(property.flags & ts.SymbolFlags.Optional));
    const indexed = type.getStringIndexType();
    if (indexed) members['[key]'] = { type: this.indexOf(indexed), optional: true };
    const signatures = [...type.getCallSignatures(), ...type.getConstructSignatures()].map((signature) => ({
      parameters: signature.parameters.map((parameter) => {
        const declaration = parameter.valueDeclaration as ts.ParameterDeclaration;
        return slot(parameter, checker.isOptionalParameter(declaration) || !!declaration.dotDotDotToken);
      }),
      result: this.indexOf(signature.getReturnType()),
    }));
    const isInstance = !!((type.getSymbol()?.flags ?? 0) & ts.SymbolFlags.Class);
    return { kind: 'object', isInstance, members, signatures };
  }
}

/** The compiler numbers such members as `Symbol.iterator` anew in each run. */
function stableName({ name }: ts.Symbol): string {
  return name.replace(/@\d+$/, '');
}

function isForeign(symbol: ts.Symbol | undefined): boolean {
  // `Pick`, `Record` and the like are declared by TypeScript too, but their members are ours.
  if (!symbol || symbol.flags & ts.SymbolFlags.TypeLiteral) return false;
  return !!symbol.declarations?.[0]?.getSourceFile().fileName.includes('/node_modules/');
}

function isPublic({ name, valueDeclaration }: ts.Symbol): boolean {
  const modifiers = valueDeclaration ? ts.getCombinedModifierFlags(valueDeclaration) : 0;
  return !name.startsWith('#') && !(modifiers & ts.ModifierFlags.NonPublicAccessibilityModifier);
}
