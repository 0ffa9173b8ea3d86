import { QuoteType, Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { BOOLEAN_ATTRIBUTES } from './html-elements.js';

/** What a browser would take for a start tag. */
export interface StartTag {
  /** If it is not whole, this is how far it was read. */
  length: number;
  isWhole: boolean;
  closesItself: boolean;
  hasQuotedValue: boolean;
  /** As `and` and `c` are in `a <b and c> d`. */
  hasStrayWord: boolean;
}

const MOST_ATTRIBUTES = 256;
const ignore = (): void => {};

let source = '';
let tag: StartTag;
let attribute = '';
let attributes = 0;

function stop(length: number, isWhole: boolean, closesItself = false): void {
  // The character that paused the tokenizer may end the tag as well.
  if (tokenizer.running) Object.assign(tag, { length, isWhole, closesItself });
  tokenizer.pause();
}

const callbacks: TokenizerCallbacks = {
  onattribname(start, end) {
    attribute = source.slice(start, end);
    if (attribute.includes('<') || ++attributes > MOST_ATTRIBUTES) stop(end, false);
  },
  onattribend(quote) {
    if (quote === QuoteType.Single || quote === QuoteType.Double) tag.hasQuotedValue = true;
    else if (quote === QuoteType.NoValue)
      tag.hasStrayWord ||=
        !attribute.startsWith('data-') && !BOOLEAN_ATTRIBUTES.has(attribute.toLowerCase());
  },
  onopentagend: (last) => stop(last + 1, true),
  onselfclosingtag: (last) => stop(last + 1, true, true),
  onattribdata: ignore,
  onattribentity: ignore,
  oncdata: ignore,
  onclosetag: ignore,
  oncomment: ignore,
  ondeclaration: ignore,
  onend: ignore,
  onopentagname: ignore,
  onprocessinginstruction: ignore,
  ontext: ignore,
  ontextentity: ignore,
};
const tokenizer = new Tokenizer({ decodeEntities: false }, callbacks);

/** Reads the tag that a text opens with, and no further. */
export function readStartTag(text: string): StartTag {
  [source, attributes] = [text, 0];
  tag = {
    length: text.length,
    isWhole: false,
    closesItself: false,
    hasQuotedValue: false,
    hasStrayWord: false,
  };
  tokenizer.write(text);
  // Slices would keep the whole document alive.
  tokenizer.reset();
  source = attribute = '';
  return tag;
}
