import { badInput } from '../base/validate.js';
import type { Range, Segmenter } from '../text/analyser.js';
import { attributesOf, escaped, linesOfSpans, UNSPECIFIED } from './conllu.js';
import type { TaggedDocument, TaggedSpan } from './document.js';

const OWN_ATTRIBUTE = /^(?:Sense|Synset|SenseConfidence)=/;
const UNIVERSAL_TAG = /^(?:NOUN|PROPN|VERB|AUX|ADJ|ADV|ADP|DET|NUM|PART|PRON|[CS]CONJ|INTJ|SYM|X)$/;

interface OutputToken extends Range {
  span?: TaggedSpan;
}

/**
 * A document that kept its CoNLL-U lines gets them back, with senses. Any other is tokenized, and
 * may be a part of a longer one.
 */
export function toConllu(
  document: TaggedDocument,
  id: string,
  segmenter: Segmenter,
  { sentencesBefore, isLast } = { sentencesBefore: 0, isLast: true },
): string {
  const { text, spans, conllu } = document;
  if (typeof conllu === 'string') return withSenses(conllu, spans, id);
  const sentences = [...sentencesOf(text, inOrder(text, spans, id), segmenter)].map((pieces, i) => {
    const written = oneLine(text.slice(pieces[0]!.start, pieces.at(-1)!.end));
    const rows = pieces.map((piece, j) => rowOf(text, piece, j + 1, isLast));
    return `# sent_id = ${id}.s${sentencesBefore + i + 1}\n# text = ${written}\n${rows.join('')}\n`;
  });
  const isOpening = sentencesBefore === 0 && sentences.length > 0;
  return (isOpening ? `# newdoc id = ${id}\n` : '') + sentences.join('');
}

function withSenses(conllu: string, spans: readonly TaggedSpan[], id: string): string {
  const lines = conllu.split('\n');
  const places = linesOfSpans(lines, id);
  if (places.length !== spans.length)
    throw badInput(id, 'its spans are not those of its "conllu" field. Remove the field.');
  for (const [i, place] of places.entries()) {
    lines[place] = lines[place]!.replace(/[^\t]*$/, (misc) => {
      const attributes = attributesOf(misc);
      const kept = attributes.filter((attribute) => !OWN_ATTRIBUTE.test(attribute));
      // A new answer takes the place of an earlier one.
      const earlier = attributes.findIndex((attribute) => OWN_ATTRIBUTE.test(attribute));
      return miscOf(
        kept.toSpliced(earlier < 0 ? kept.length : earlier, 0, ...senseAttributes(spans[i]!)),
      );
    });
  }
  return lines.join('\n');
}

function senseAttributes({ sense, synset, confidence }: TaggedSpan): string[] {
  if (sense === null) return [];
  return [
    `Sense=${escaped(sense)}`,
    ...(synset ? [`Synset=${escaped(synset)}`] : []),
    `SenseConfidence=${confidence}`,
  ];
}

function miscOf(attributes: readonly string[]): string {
  return attributes.join('|') || UNSPECIFIED;
}

function rowOf(
  text: string,
  { start, end, span }: OutputToken,
  number: number,
  isLastPart: boolean,
): string {
  // The next part begins with a visible character.
  const touchesNext = end < text.length ? /\S/.test(text[end]!) : !isLastPart;
  const pos = span?.pos?.toUpperCase() ?? '';
  const misc = [
    ...(span?.gold?.length ? [`Gold=${span.gold.map(escaped).join(',')}`] : []),
    ...(span ? senseAttributes(span) : []),
    ...(touchesNext ? ['SpaceAfter=No'] : []),
  ];
  const cells = [
    number,
    oneLine(text.slice(start, end)),
    oneLine(span?.lemma ?? '') || UNSPECIFIED,
    UNIVERSAL_TAG.test(pos) ? pos : UNSPECIFIED,
    ...Array(5).fill(UNSPECIFIED),
    miscOf(misc),
  ];
  return `${cells.join('\t')}\n`;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** The spans, without white space at their ends. */
function inOrder(text: string, spans: readonly TaggedSpan[], id: string): OutputToken[] {
  const pieces = spans.map((span) => {
    const word = text.slice(span.start, span.end);
    const start = span.end - word.trimStart().length;
    return { start, end: span.start + word.trimEnd().length, span };
  });
  pieces.sort((a, b) => a.start - b.start);
  const bad = pieces.find(({ start, end }, i) => start >= end || start < (pieces[i - 1]?.end ?? 0));
  if (!bad) return pieces;
  throw badInput(
    id,
    `the span ${bad.span.start}..${bad.span.end} is blank or overlaps another, which CoNLL-U cannot show. Use --format jsonl.`,
  );
}

/** A span is one token, even if it is a phrase. Every other visible character is in some token too. */
function* sentencesOf(
  text: string,
  spans: OutputToken[],
  segmenter: Segmenter,
): Generator<OutputToken[]> {
  let pieces: OutputToken[] = [];
  let offset = 0;
  let nextSpan = 0;
  const cutAt = (end: number): void => {
    for (const { 0: word, index } of text.slice(offset, end).matchAll(/\S+/g))
      pieces.push({ start: offset + index, end: offset + index + word.length });
    offset = Math.max(offset, end);
  };
  for (const sentence of segmenter.sentences(text)) {
    const cuts = segmenter.tokens(text, sentence).flatMap(({ start, end }) => [start, end]);
    for (const cut of [...cuts, sentence.end]) {
      for (let span = spans[nextSpan]; span && span.start < cut; span = spans[++nextSpan]) {
        cutAt(span.start);
        pieces.push(span);
        offset = span.end;
      }
      cutAt(cut);
    }
    // A span that runs on joins two sentences.
    if (offset > sentence.end || pieces.length === 0) continue;
    yield pieces;
    pieces = [];
  }
}
