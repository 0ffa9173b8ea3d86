import { SaxesParser } from 'saxes';
import { detached } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { streamText } from '../base/files.js';
import { pace } from '../base/pacing.js';
import { MAX_NESTING } from '../base/validate.js';
import type { Watch } from '../base/watch.js';

// No element of a thesaurus comes near this. The parser would buffer one without limit.
const MAX_CHARS_BETWEEN_TAGS = 2 ** 24;

export class XmlElement {
  /** Its own text, without that of its children. */
  rawText = '';

  constructor(
    readonly name: string,
    private readonly attributes: Record<string, string>,
    private readonly parser: SaxesParser,
  ) {}

  /** The line that the parser has reached. */
  get line(): number {
    return this.parser.line;
  }

  optional(attribute: string): string {
    return detached(this.attributes[attribute] ?? '');
  }

  required(attribute: string): string {
    const value = this.optional(attribute);
    if (!value) this.parser.fail(`<${this.name}> has no ${attribute}.`);
    return value;
  }

  text(): string {
    return detached(this.rawText.replace(/\s+/g, ' ').trim());
  }
}

export interface XmlVisitor {
  open?(element: XmlElement): void;
  close?(element: XmlElement): void;
}

/** Streams a file's elements. */
export async function readXml(path: string, visitor: XmlVisitor, watch: Watch): Promise<void> {
  const parser = xmlParser(path, visitor);
  for await (const text of streamText(path)) {
    parser.write(text);
    await pace(watch.signal);
  }
  parser.close();
}

export interface XmlParser {
  write(text: string): void;
  close(): void;
}

/** Visits the elements of what is written to it. It fetches no DTD, and expands no entities of one. */
export function xmlParser(fileName: string, visitor: XmlVisitor): XmlParser {
  const parser = new SaxesParser({ fileName, xmlns: false });
  const ancestors: XmlElement[] = [];
  let charsSinceTag = 0;
  const addText = (text: string): void => {
    const element = ancestors.at(-1);
    // The indentation between a million children is not worth keeping.
    if (element && /\S/.test(text)) element.rawText += text;
  };
  parser.on('error', ({ message }) => {
    throw new PolysemeError('BAD_INPUT', `${message} Mend the XML, or copy the file again.`);
  });
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('opentag', ({ name, attributes }) => {
    const element = new XmlElement(name, attributes, parser);
    if (ancestors.push(element) > MAX_NESTING)
      parser.fail(`elements nest over ${MAX_NESTING} deep.`);
    charsSinceTag = 0;
    visitor.open?.(element);
  });
  parser.on('closetag', () => {
    const element = ancestors.pop()!;
    visitor.close?.(element);
  });

  return {
    write(text) {
      charsSinceTag += text.length;
      parser.write(text);
      if (charsSinceTag > MAX_CHARS_BETWEEN_TAGS) parser.fail('16 MiB of text without a tag.');
    },
    close: () => void parser.close(),
  };
}
