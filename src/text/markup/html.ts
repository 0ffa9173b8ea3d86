// A browser takes any `<` before a letter for a tag, and would lose the prose of `x<y`, `<Enter>` and
// "the <script> tag". So each is read on its own here, and judged.
import { decodeHTMLStrict } from 'entities/decode';
import { getOrCreate } from '../../base/collections.js';
import { ELEMENT_READINGS, TAG_READINGS } from './html-elements.js';
import { readStartTag, type StartTag } from './html-tag.js';
import { lastPlaces } from './signs.js';
import { BREAK, CODE, type Markup, NOTHING, type ProseWriter, SPACE } from './writer.js';

const NAME = String.raw`[a-z][\w:.-]{0,63}`;
const OPENER = /<[a-z!?/]|&[a-z#]|\]\]>/gi;
const TAG_OPENING = new RegExp(String.raw`<(${NAME})(?=[\s/>])`, 'iy');
const END_TAG = new RegExp(String.raw`</(${NAME})\s{0,99}>`, 'iy');
const END_TAGS = new RegExp(END_TAG, 'gi');
// A CDATA section holds text, so only its two ends are markup.
const DECLARATION = /<!\[CDATA\[|\]\]>|<!(?:doctype|entity|\[if|\[endif)[^<>]{0,999}>/iy;
const ENCLOSURES = [
  [/<!--/y, '-->'],
  [/<\?[a-z=]/iy, '?>'],
] as const;

// Scraped text is often escaped twice, and old pages leave out the semicolon.
const ENTITY = /&(?:amp;)?(#?\w{1,32});|&(amp|nbsp|quot|[lg]t)(?![\w=])/y;
const ESCAPED_TAG = /&lt;\/?([a-z]\w{0,9})(?: ?\/| [\w-]{1,32}=(?:(?!&lt;)[^<>\n]){0,300}?)?&gt;/y;
const STEPS_A_CALL = 256;

/** Finds a text's tags, comments, scripts and entities, from left to right. */
export class HtmlReader {
  /** No opener lies between the last that was read and this. */
  private next = -1;
  /** How far tags have been read, false ones too. */
  private readUpTo = 0;
  private readonly missingClosers = new Set<string>();

  private constructor(
    private readonly text: string,
    private readonly isPage: boolean,
    private readonly lastEndTags: ReadonlyMap<string, number>,
  ) {}

  static async of(text: string, isPage: boolean, signal?: AbortSignal): Promise<HtmlReader> {
    return new HtmlReader(text, isPage, await lastPlaces(END_TAGS, text, signal));
  }

  /** Writes some of the markup that starts up to `limit`, and tells whether more may be left. */
  writeSome(writer: ProseWriter, limit: number): boolean {
    for (let step = 0; step < STEPS_A_CALL; step++) {
      if (this.next < writer.position) this.seek(writer.position);
      if (this.next > limit) return false;
      const markup = this.markupAt(this.next);
      if (markup) writer.replace(markup);
      else this.seek(this.next + 1);
    }
    return true;
  }

  private seek(offset: number): void {
    this.next = this.matchAt(OPENER, offset)?.index ?? Infinity;
  }

  private matchAt(pattern: RegExp, offset: number): RegExpExecArray | null {
    pattern.lastIndex = offset;
    return pattern.exec(this.text);
  }

  private markupAt(start: number): Markup | undefined {
    if (this.text[start] === '&') return this.entityAt(start);
    const opening = this.matchAt(TAG_OPENING, start);
    if (opening) return this.elementAt(start, opening[1]!);
    const endTag = this.matchAt(END_TAG, start);
    if (endTag) return replacing(endTag, TAG_READINGS.get(endTag[1]!.toLowerCase()) ?? SPACE);
    const declaration = this.matchAt(DECLARATION, start);
    return declaration ? replacing(declaration, SPACE) : this.commentAt(start);
  }

  private entityAt(start: number): Markup | undefined {
    const escaped = this.matchAt(ESCAPED_TAG, start);
    if (escaped && TAG_READINGS.has(escaped[1]!)) return replacing(escaped, CODE);
    const match = this.matchAt(ENTITY, start);
    if (!match) return undefined;
    const entity = `&${match[1] ?? match[2]};`;
    const reading = decodeHTMLStrict(entity);
    if (reading !== entity) return replacing(match, reading);
    return match[0].startsWith('&amp;') ? { start, end: start + 5, reading: '&' } : undefined;
  }

  private commentAt(start: number): Markup | undefined {
    const closer = ENCLOSURES.find(([opener]) => this.matchAt(opener, start))?.[1];
    if (!closer || this.missingClosers.has(closer)) return undefined;
    const last = this.text.indexOf(closer, start + 2);
    if (last >= 0) return { start, end: last + closer.length, reading: NOTHING };
    this.missingClosers.add(closer);
    return undefined;
  }

  private elementAt(start: number, written: string): Markup | undefined {
    const name = written.toLowerCase();
    const tag = this.startTagAt(start);
    const isClosed = (this.lastEndTags.get(name) ?? 0) > start;
    if (!tag.isWhole || !(this.isPage || isMeant(tag, written, isClosed))) return undefined;

    const end = start + tag.length;
    const whole = tag.closesItself ? undefined : ELEMENT_READINGS.get(name);
    const elementEnd = whole !== undefined && this.endOfElement(name, start, end);
    if (elementEnd) return { start, end: elementEnd, reading: whole! };
    // A link or a footnote's mark begins a new word, but `<b>` may stand within one.
    const opensWord =
      (name === 'a' || name === 'sup') && /[\p{LC}>]/u.test(this.text[start - 1] ?? '');
    return { start, end, reading: opensWord ? SPACE : (TAG_READINGS.get(name) ?? SPACE) };
  }

  /** Within a false tag another reaches only to the next `<`, so that no text is read over and over. */
  private startTagAt(start: number): StartTag {
    const limit = start < this.readUpTo ? this.text.indexOf('<', start + 1) : -1;
    const tag = readStartTag(this.text.slice(start, limit < 0 ? undefined : limit));
    this.readUpTo = Math.max(this.readUpTo, start + tag.length);
    return tag;
  }

  /** Undefined if it is never closed, or is only spoken of. */
  private endOfElement(name: string, start: number, from: number): number | undefined {
    if ((this.lastEndTags.get(name) ?? 0) < from)
      return this.isPage && /^(?:script|style)$/.test(name) ? this.text.length : undefined;
    const followsWord = /\p{L} $/u.test(this.text.slice(Math.max(0, start - 2), start));
    const tags = tagsNamed(name);
    for (let tag = this.matchAt(tags, from); tag; tag = tags.exec(this.text)) {
      if (tag[0][1] === '/') return tags.lastIndex;
      // The end tag is that of a later element.
      if (followsWord) break;
    }
    return undefined;
  }
}

const TAGS_NAMED = new Map<string, RegExp>();

function tagsNamed(name: string): RegExp {
  const create = (): RegExp => new RegExp(String.raw`<${name}[\s>]|</${name}\s{0,99}>`, 'gi');
  return getOrCreate(TAGS_NAMED, name, create);
}

/** Whether it is a tag, and not a comparison, a key such as `<Enter>` or a blank such as `<your name>`. */
function isMeant(tag: StartTag, name: string, isClosed: boolean): boolean {
  const reading = TAG_READINGS.get(name.toLowerCase());
  const isKnown = reading !== undefined;
  if (tag.hasStrayWord)
    return tag.hasQuotedValue ? isKnown || isClosed : isClosed && reading === BREAK;
  if (tag.hasQuotedValue || tag.closesItself || isClosed) return true;
  return isKnown && (name === name.toLowerCase() || name === name.toUpperCase());
}

function replacing({ 0: written, index }: RegExpExecArray, reading: string): Markup {
  return { start: index, end: index + written.length, reading };
}
