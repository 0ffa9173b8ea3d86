import type { MarkdownParser } from '@lezer/markdown';
import { pace, turnIsSpent } from '../../base/pacing.js';
import type { Range } from '../analyser.js';
import { hiddenBlocks } from './markdown-blocks.js';
import { withIndentedCode, withIndentedProse } from './markdown-parser.js';
import { lastPlaces, MARKDOWN_SIGN, shows } from './signs.js';
import { BREAK, CODE, type Markup, NOTHING, SPACE } from './writer.js';

type Node = ReturnType<MarkdownParser['parse']>['topNode'];

// A hostile paragraph takes the parser quadratic time, so it is given no more than this at once.
const WINDOW_CHARS = 2 ** 12;
// Where a window may end, from the best place to the worst.
const CUTS = [/^[\s\S]+\n\r?\n(?=\S)/, /^[\s\S]+\n\r?\n/, /^[\s\S]+\n/, /^[\s\S]+\. /, /^[\s\S]+ /];
const TABLE_HEAD = '|-|\n|-|\n';

// Plain text indents its paragraphs, so only a text with a heading, a link or a fence has indented code.
const SURE_SIGN = /^#{1,6} \S|\]\([^\s()]{0,99}[/.#]|^ {0,8}```/m;
const ENDS_AS_PROSE = /[\p{L}\d`)\]*][.?!…:]["'”’)*_]{0,3}$/u;
const DEFINED_LABEL = /^ {0,3}\[([^[\]\r\n]{1,200})\]:/gm;
// "[John]: hello" is no definition.
const ADDRESS = /[/#<]|\w[.:]\w/;

/** What is read in place of each kind of node, and of all that it holds. */
const READINGS: Record<string, string> = {
  InlineCode: CODE,
  Autolink: CODE,
  EmphasisMark: NOTHING,
  StrikethroughMark: NOTHING,
  QuoteMark: SPACE,
  TaskMarker: SPACE,
  HeaderMark: BREAK,
  HorizontalRule: BREAK,
  ListMark: BREAK,
  TableDelimiter: BREAK,
};

/** A text's Markdown, in order and a window at a time. */
export async function* markdownIn(text: string, signal?: AbortSignal): AsyncGenerator<Markup[]> {
  const labels = await lastPlaces(DEFINED_LABEL, text, signal);
  const isSure = await shows(SURE_SIGN, text, signal);
  const reader = new MarkdownReader(isSure, labels);
  async function* between(start: number, end: number): AsyncGenerator<Markup[]> {
    for (const window of windowsOf(text, { start, end })) {
      yield reader.read(text.slice(window.start, window.end), window.start);
      if (turnIsSpent()) await pace(signal);
    }
  }

  let offset = text.startsWith('\ufeff') ? 1 : 0;
  for (const block of hiddenBlocks(text)) {
    if (block) {
      yield* between(offset, block.start);
      yield [{ start: block.start, end: block.end, reading: BREAK }];
      offset = block.end;
    }
    if (turnIsSpent()) await pace(signal);
  }
  yield* between(offset, text.length);
}

function* windowsOf(text: string, { start, end }: Range): Generator<Range> {
  while (end - start > WINDOW_CHARS) {
    const most = text.slice(start, start + WINDOW_CHARS);
    const cut = CUTS.find((pattern) => pattern.test(most))?.exec(most)?.[0] ?? most;
    yield { start, end: start + cut.length };
    start += cut.length;
  }
  if (start < end) yield { start, end };
}

/** The parser ends lines at line feeds alone, and allows no space after a table's rule. The length stays. */
function parsable(window: string): string {
  return window
    .replaceAll('\r\n', ' \n')
    .replaceAll('\r', '\n')
    .replace(/^([ >|:-]+)\|( +)$/gm, '$1$2|');
}

class MarkdownReader {
  private marks: Markup[] = [];
  /** The last window ended in a table, whose rows the parser knows only under a head. */
  private isInTable = false;

  constructor(
    private readonly isSure: boolean,
    private readonly labels: ReadonlyMap<string, number>,
  ) {}

  read(window: string, offset: number): Markup[] {
    const head = this.isInTable ? TABLE_HEAD : '';
    [this.marks, this.isInTable] = [[], false];
    const source = head + parsable(window);
    if (this.isSure) this.parse(withIndentedCode, source, offset - head.length);
    else if (MARKDOWN_SIGN.test(source))
      this.parse(withIndentedProse, source, offset - head.length);
    return this.marks.filter(({ start }) => start >= offset).sort((a, b) => a.start - b.start);
  }

  private parse(parser: MarkdownParser, source: string, offset: number): void {
    const mark = (from: number, to: number, reading: string): void => {
      this.marks.push({ start: offset + from, end: offset + to, reading });
    };
    const textOf = ({ from, to }: Node): string => source.slice(from, to);

    const cursor = parser.parse(source).cursor();
    // Markup within markup is marked too, and is later ignored.
    while (cursor.next()) {
      const { name, from, to } = cursor;
      const reading = READINGS[name];
      if (reading !== undefined) {
        if (name !== 'EmphasisMark' || !isOperator(source, from, to)) mark(from, to, reading);
      } else if (name === 'Escape' || (name === 'HardBreak' && source[from] === '\\')) {
        mark(from, from + 1, NOTHING);
      } else if (name.startsWith('ATXHeading') || name === 'TableRow') {
        mark(to, to, BREAK);
      } else if (name === 'Paragraph') {
        if (cursor.matchContext(['Blockquote'])) mark(from, from, BREAK);
      } else if (name === 'Table') {
        this.isInTable = to >= source.length - 1;
      } else if (name === 'Link' || name === 'Image') {
        const [opening, closing] = cursor.node.getChildren('LinkMark') as [Node, Node];
        const [label, target] = [
          source.slice(opening.to, closing.from),
          source.slice(closing.to, to),
        ];
        if (label.startsWith('^')) mark(from, closing.to, SPACE);
        if (!this.isLink(label, target)) continue;
        const side = name === 'Image' ? SPACE : NOTHING;
        mark(from, opening.to, source[from - 1] === ')' ? SPACE : side);
        mark(closing.from, to, side);
      } else if (name === 'LinkReference') {
        const [label, target] = [cursor.node.getChild('LinkLabel')!, cursor.node.getChild('URL')!];
        if (ADDRESS.test(textOf(target))) mark(from, to, BREAK);
        else if (source[from + 1] === '^') mark(from, label.to + 1, BREAK);
      } else if (name === 'CodeBlock') {
        const block = textOf(cursor.node).trimEnd();
        // A window may open within a list, as it does after an item's fence.
        const mayBeInList = source.slice(0, from).trim() === '';
        const isProse = mayBeInList || /^\s*</.test(block) || ENDS_AS_PROSE.test(block.slice(-8));
        if (isProse) this.parse(withIndentedProse, block, offset + from);
        else mark(from, to, BREAK);
      }
    }
  }

  /** The parser takes any brackets for a link, as in `[sic]` and `[Verse][Chorus]`. */
  private isLink(label: string, target: string): boolean {
    if (target.startsWith('(')) return true;
    return target !== '' && this.labels.has((target.slice(1, -1) || label).toLowerCase());
  }
}

/** As in `2*width*height`. */
function isOperator(source: string, from: number, to: number): boolean {
  return to - from === 1 && /^[\p{LC}\d]\*[\p{LC}\d]$/u.test(source.slice(from - 1, to + 1));
}
