/** Markup that is safe to put in a page. Only this file makes one. */
class Html {
  constructor(readonly markup: string) {}
}

export type { Html };

export type Content = Html | string | number | false | undefined | readonly Content[];

/** A template whose values stay text, unless they are markup themselves. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((markup, part, i) => markup + render(values[i - 1]) + part));
}

/** For polyseme's own CSS and JavaScript, where an escape would not be read as one. */
export function verbatim(code: string): Html {
  return new Html(code);
}

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
