import { type Markup, markup } from './markup.ts';

const STYLE = markup`
body { font: 14px system-ui, sans-serif; color: #1c2430; background: #fff; margin: 2rem; }
h2 { margin-top: 2rem; }
h3 { font-size: 1em; margin-bottom: 0; }
pre { background: #f3f5f8; padding: 1em; white-space: pre-wrap; overflow-wrap: anywhere; }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: 0.25em 1.5em 0.25em 0; border-bottom: 1px solid #dde2e9; }
td:first-child, td:nth-child(n + 4) { white-space: nowrap; }
.chosen { font-weight: bold; }
.wide { overflow-x: auto; }
svg { font-size: 12px; }
polyline { fill: none; stroke: #aab4c2; }
.box { fill: #fff; stroke: #aab4c2; }
.share { fill: #ffd9a0; }
.name { font: bold 11px monospace; }
.lane { font-family: monospace; }
.task { stroke: #fff; stroke-width: 0.5; }
.repeat { stroke: #c4180c; stroke-width: 2; }
.misjudged { fill: #c4180c; }
`;

export const header = (...titles: string[]): Markup =>
  markup`<tr>${titles.map((title) => markup`<th>${title}</th>`)}</tr>`;
export const cells = (...texts: string[]): Markup[] => texts.map((text) => markup`<td>${text}</td>`);

/** A page that has no script and loads nothing. */
export const page = (title: string, body: Markup): string =>
  markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}</style>
<h1>${title}</h1>
${body}
</html>
`.text;
