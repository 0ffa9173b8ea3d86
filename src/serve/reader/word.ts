import type { TaggedSpan } from '../../corpus/document.js';

const LONGEST_LABEL_CHARS = 22;
// Sense keys, synsets and numbers say nothing to a reader, unlike the ids that people choose.
const CODE = /[%:\d]/;

/** A tagged word or phrase. A split phrase has a mark for each part. */
export interface Word {
  span: TaggedSpan;
  marks: HTMLElement[];
}

export function partsOf(span: TaggedSpan): { start: number; end: number }[] {
  return span.parts ?? [span];
}

/** As in "turned … down". */
export function written({ marks }: Word): string {
  return marks.map((mark) => mark.textContent).join(' … ');
}

/** A word or two that tell the sense. A word with no other sense needs none. */
export function labelOf(span: TaggedSpan): string {
  const { sense, pos, gloss = '', synonyms = [], hypernyms = [], candidates = [] } = span;
  if (sense === null) return 'none';
  if (candidates.length < 2) return '';
  // A noun is best told by its kind, and any other word by one like it.
  const related = pos === 'NOUN' ? [...hypernyms, ...synonyms] : [...synonyms, ...hypernyms];
  const labels = CODE.test(sense) ? related : [sense, ...related];
  return labels.find(({ length }) => length <= LONGEST_LABEL_CHARS) ?? openingOf(gloss);
}

function openingOf(gloss: string): string {
  const [clause = ''] = gloss.replace(/\(.*?\)\s*/g, '').split(/[;,:]/);
  if (clause.length <= LONGEST_LABEL_CHARS) return clause.trim();
  const characters = [...clause].slice(0, LONGEST_LABEL_CHARS);
  return `${characters.join('').replace(/\s\S*$/, '')}…`;
}
