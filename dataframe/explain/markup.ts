/** HTML or SVG. Only `markup` makes it, so any other value that reaches a page is escaped. */
class Markup {
  constructor(readonly text: string) {}
}

export type { Markup };

type Content = Markup | string | number | readonly Content[];

/** XML has no way to write most control characters. */
const escapeText = (text: string): string =>
  text.replace(/[^\P{Cc}\t\n]/gu, '\uFFFD').replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  return typeof content === 'object' ? content.map(render).join('') : escapeText(String(content));
}

/** A template whose values stay text, both between tags and in quoted attributes. */
export const markup = (parts: TemplateStringsArray, ...values: Content[]): Markup =>
  new Markup(String.raw({ raw: parts }, ...values.map(render)));

/** Steps round the colour wheel by the golden angle, so that any number of colours stay apart. */
export const colourOf = (index: number): string =>
  `hsl(${Math.round(210 + 137.5 * index) % 360}, 60%, ${index % 2 === 0 ? 58 : 70}%)`;
