// Quick looks that spare plain text the parsers.
import { pace } from '../../base/pacing.js';

export const HTML_SIGN = /<[a-z!?/]|&(?:#?\w{2,32};|#\d;|amp|nbsp|quot|[lg]t)/i;
export const HTML_PAGE =
  /^\s{0,999}(?:<[?!][^<>]{0,999}>\s{0,999}){0,9}<(?:!doctype html|html)[\s>]/i;

const ITEM = String.raw`[ \t]{0,16}(?:[-*+]|\d{1,3}[.)]) `;
const LINE_OPENINGS = [
  String.raw`#{1,6}[ \t]|>|---|===|~~~|\+\+\+`,
  String.raw`[ \t:|-]{0,99}(?:\| ?:?-|-:? ?\|)`,
  // One item alone may be a dash, or a number, that was wrapped to the start of a line.
  String.raw`${ITEM}.{0,999}(?:\r?\n[ \t].{0,999}){0,9}\r?\n${ITEM}`,
];
export const MARKDOWN_SIGN = new RegExp(
  [
    // In a tokenised corpus, every backtick is a quotation mark with a space before it.
    '`(?<=[^\\s`]`)|```',
    String.raw`\][(\[:]|<\w+[:@]|<[\w.+-]{1,64}@|~~`,
    String.raw`\*(?<=\S\*)|_(?<=\S_)(?![a-zA-Z\d_])`,
    `^\ufeff?(?:${LINE_OPENINGS.join('|')})`,
  ].join('|'),
  'm',
);

const STRETCH_CHARS = 2 ** 16;
const OVERLAP_CHARS = 2 ** 10;

export async function shows(sign: RegExp, text: string, signal?: AbortSignal): Promise<boolean> {
  for (let start = 0; start < text.length; start += STRETCH_CHARS) {
    if (start > 0) await pace(signal);
    if (sign.test(text.slice(start, start + STRETCH_CHARS + OVERLAP_CHARS))) return true;
  }
  return false;
}

/** Where each value of a pattern's first group stands last, by its lower case. */
export async function lastPlaces(
  pattern: RegExp,
  text: string,
  signal?: AbortSignal,
): Promise<Map<string, number>> {
  const places = new Map<string, number>();
  let count = 0;
  for (const match of text.matchAll(pattern)) {
    places.set(match[1]!.toLowerCase(), match.index);
    if (++count % 256 === 0) await pace(signal);
  }
  return places;
}
