// Finds the prose in a text that may hold HTML, Markdown or both. A text has no name to tell its
// kind by, so only what is surely markup is taken for it.
import { pace } from '../base/pacing.js';
import { type Prose, plainProse } from './markup/prose.js';
import { HTML_PAGE, HTML_SIGN, MARKDOWN_SIGN, shows } from './markup/signs.js';
import { ProseWriter } from './markup/writer.js';

// Each parser is loaded for the first text that needs it.
let html: Promise<typeof import('./markup/html.js')> | undefined;
let markdown: Promise<typeof import('./markup/markdown.js')> | undefined;

/** The text as a reader of the rendered page would see it, less its code. */
export async function proseOf(text: string, signal?: AbortSignal): Promise<Prose> {
  const hasHtml = await shows(HTML_SIGN, text, signal);
  const isPage = hasHtml && HTML_PAGE.test(text);
  const hasMarkdown = !isPage && (await shows(MARKDOWN_SIGN, text, signal));
  if (!hasHtml && !hasMarkdown) return plainProse(text);

  if (hasHtml) html ??= import('./markup/html.js');
  if (hasMarkdown) markdown ??= import('./markup/markdown.js');
  const tags = hasHtml ? await (await html!).HtmlReader.of(text, isPage, signal) : undefined;
  const batches = hasMarkdown ? (await markdown!).markdownIn(text, signal) : [];

  // Whichever begins first hides the other: a tag in a code span, or a backtick in a script.
  const writer = new ProseWriter(text);
  for await (const marks of batches) {
    for (const mark of marks) {
      // A mere break hides nothing, so it goes before a tag at its own place.
      const limit = mark.start - Number(mark.start === mark.end);
      while (tags?.writeSome(writer, limit)) await pace(signal);
      writer.replace(mark);
    }
  }
  while (tags?.writeSome(writer, text.length)) await pace(signal);
  return writer.finish();
}
