// HTML's entities, which text picks up on its way through web pages.
import { decodeHTMLStrict } from 'entities/decode';

const ESCAPED_TWICE = /&amp;(?=(?:#\d{2,5}|nbsp|quot|apos);)/g;

/** An entity needs its semicolon here, so that "R&D" and "&copy=1" stay. */
export function decodeEntities(text: string): string {
  return text.includes('&') ? decodeHTMLStrict(text.replace(ESCAPED_TWICE, '&')) : text;
}

/** Captions that were taken from a page may have "&amp;#39;". One such may be meant, so it must be a habit. */
export function escapedOnce(markup: string): string {
  return (markup.match(ESCAPED_TWICE)?.length ?? 0) > 1 ? markup.replace(ESCAPED_TWICE, '&') : markup;
}
