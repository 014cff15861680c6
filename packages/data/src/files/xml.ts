// Walks through XML without building a tree. The parser expands no entities but XML's own, and fetches nothing.
import { InputError, messageOf } from '@parlance/core';
import { SaxesParser } from 'saxes';
import { LIMITS } from '../limits.js';

export interface XmlVisitor {
  /** `parents` are the names of the open elements, outermost first. */
  open(name: string, attributes: Partial<Record<string, string>>, parents: readonly string[]): void;
  text(text: string, parents: readonly string[]): void;
  close?(name: string, parents: readonly string[]): void;
}

export function walkXml(xml: string, path: string, visitor: XmlVisitor): void {
  const parser = new SaxesParser();
  const parents: string[] = [];
  parser.on('opentag', ({ name, attributes }) => {
    visitor.open(name, attributes, parents);
    if (parents.push(name) <= LIMITS.depth) return;
    throw new InputError(`${path}: the XML is nested deeper than the limit of ${LIMITS.depth} levels.`);
  });
  parser.on('closetag', () => {
    const name = parents.pop()!;
    visitor.close?.(name, parents);
  });
  parser.on('text', (text) => visitor.text(text, parents));
  parser.on('cdata', (text) => visitor.text(text, parents));
  parser.on('error', (error) => {
    throw new InputError(`${path} is not well-formed XML, or is cut short (${messageOf(error)})`, {
      cause: error,
    });
  });
  parser.write(xml.trimStart()).close();
}
