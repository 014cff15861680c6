// A self-contained HTML page: no scripts, and nothing fetched from anywhere.

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** Safe between tags and inside quoted attributes. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character]);
}

export interface PageSection {
  title: string;
  /** Plain text under the title. */
  introduction?: string;
  html: string;
}

export interface Page {
  title: string;
  subtitle?: string;
  /** HTML that comes before the sections. */
  body?: string;
  /** Three or more get a list of contents. */
  sections?: readonly PageSection[];
  /** Further CSS. */
  style?: string;
}

const STYLE = `
:root { --ink: #1d2433; --muted: #5b6577; --line: #dde1e8; --tint: #f4f6f9; --accent: #1f5fae; }
* { box-sizing: border-box; }
body { margin: 0; color: var(--ink); background: #fff; font: 15px/1.55 system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; }
main { max-width: 1180px; margin: 0 auto; padding: 40px 24px 80px; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 30px; line-height: 1.2; }
h2 { margin: 48px 0 8px; padding-top: 20px; border-top: 1px solid var(--line); font-size: 21px; }
p { max-width: 82ch; margin: 8px 0; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
code, pre { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre { padding: 12px; overflow-x: auto; background: var(--tint); border-radius: 6px; }
nav { display: flex; flex-wrap: wrap; gap: 8px; margin: 20px 0; }
nav a { padding: 3px 12px; background: var(--tint); border-radius: 14px; font-size: 14px; }
figure { margin: 24px 0; overflow-x: auto; }
figcaption { margin-bottom: 8px; font-weight: 600; }
figure > svg { display: block; max-width: 100%; height: auto; }
table { border-collapse: collapse; border-top: 2px solid var(--ink); border-bottom: 2px solid var(--ink); font-size: 14px; }
th, td { padding: 5px 12px; text-align: left; vertical-align: top; }
thead { border-bottom: 1px solid var(--ink); }
tbody + tbody { border-top: 1px solid var(--ink); }
tbody tr:hover { background: var(--tint); }
th[scope='colgroup'] { text-align: center; }
th[scope='rowgroup'] { color: var(--muted); font-style: italic; font-weight: 400; }
.edge { border-left: 1px solid var(--line); }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.interval { display: block; color: var(--muted); font-size: 11px; line-height: 1.2; }
td:has(> strong) { background: #e8f1fc; }
.subtitle, .note { color: var(--muted); }
.note { font-size: 13px; }
.warning { padding: 8px 14px; background: #fff6e5; border-left: 4px solid #e69f00; }
.row { display: flex; flex-wrap: wrap; gap: 0 40px; }
@media print { nav { display: none; } figure { break-inside: avoid; } }
`;

/** Titles and introductions are escaped. `body` and each section's `html` are taken as they are. */
export function htmlPage({ title, subtitle, body = '', sections = [], style = '' }: Page): string {
  const links = sections.map(
    (section, index) => `<a href="#section-${index + 1}">${escapeHtml(section.title)}</a>`,
  );
  const parts = sections.map(
    (section, index) =>
      `<section id="section-${index + 1}">\n<h2>${escapeHtml(section.title)}</h2>\n` +
      `${paragraph(section.introduction)}${section.html}\n</section>`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${STYLE}${style}</style>
</head>
<body>
<main>
<h1>${escapeHtml(title)}</h1>
${paragraph(subtitle, 'subtitle')}${sections.length >= 3 ? `<nav>${links.join('')}</nav>` : ''}
${body}
${parts.join('\n')}
</main>
</body>
</html>
`;
}

/** `html` is taken as it is. The caption and the note are escaped. */
export function htmlFigure(caption: string | undefined, html: string, note?: string): string {
  const heading = caption ? `<figcaption>${escapeHtml(caption)}</figcaption>` : '';
  return `<figure>${heading}${html}${paragraph(note, 'note')}</figure>\n`;
}

function paragraph(text: string | undefined, className?: string): string {
  return text ? `<p${className ? ` class="${className}"` : ''}>${escapeHtml(text)}</p>\n` : '';
}
