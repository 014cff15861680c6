// What the other Parlance packages need of this one. It can change in any release.
export { evaluationSettings } from './evaluate-scores.js';
export { byLevel, hasBothClasses, measurableLevels } from './levels.js';
export { escapeHtml, htmlFigure, htmlPage, type Page, type PageSection } from './report/page.js';
export { probit } from './distributions.js';
