// CommonMark with GitHub's tables, tasks and struck text, less what would misread plain text.
import { type InlineParser, parser, Strikethrough, Table, TaskList } from '@lezer/markdown';

const [BACKTICK, LESS_THAN] = [96, 60];
const HTML_CODE = /<(script|style|pre|code)[\s>](?:(?!<\1)[\s\S])*?<\/\1>/iy;
const RUN = /`+/g;

/** Passes over backticks that are `quotation marks', ``as TeX has them'', or an apostrophe. */
const quotationMarks: InlineParser = {
  name: 'QuotationMarks',
  before: 'InlineCode',
  parse({ text, offset }, next, position) {
    if (next !== BACKTICK) return -1;
    const start = position - offset;
    RUN.lastIndex = start;
    const marks = RUN.exec(text)![0];
    let closer = RUN.exec(text);
    while (closer && closer[0] !== marks) closer = RUN.exec(text);
    const inside = closer && text.slice(start + marks.length, closer.index);
    const opensCode = inside && isCode(inside, marks, text[start - 1], text[RUN.lastIndex]);
    return opensCode ? -1 : position + marks.length;
  },
};

/** Passes over a script or the like, whose backticks and stars must pair with none outside it. */
const htmlCode: InlineParser = {
  name: 'HtmlCode',
  before: 'HTMLTag',
  parse({ text, offset }, next, position) {
    if (next !== LESS_THAN) return -1;
    HTML_CODE.lastIndex = position - offset;
    return HTML_CODE.test(text) ? offset + HTML_CODE.lastIndex : -1;
  },
};

function isCode(inside: string, marks: string, before = '', after = ''): boolean {
  if (marks.length > 2) return !inside.includes("''");
  if (/\p{LC}/u.test(before)) return false;
  if (!/\p{L}/u.test(inside)) return true;
  // Where the closing marks stand as opening ones would, each pair opens a quotation.
  if (/\s$/.test(inside)) return /^ `[^']*$|^[^']*` $/.test(inside);
  if (/\p{L}/u.test(after) && /[\s']/.test(inside)) return false;
  return marks.length === 1 || !(inside.includes(' ') && /[,.?!]$/.test(inside));
}

/** Fences are found beforehand, and HTML's tags by its own reader, with Markdown between them. */
export const withIndentedCode = parser.configure([
  Table,
  TaskList,
  Strikethrough,
  { remove: ['FencedCode', 'HTMLBlock'], parseInline: [quotationMarks, htmlCode] },
]);

export const withIndentedProse = withIndentedCode.configure({ remove: ['IndentedCode'] });
