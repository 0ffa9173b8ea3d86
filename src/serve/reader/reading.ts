import type { TaggedDocument, TaggedSpan } from '../../corpus/document.js';
import { element } from './dom.js';
import { labelOf, partsOf, type Word } from './word.js';

const BLOCK_CHARS = 2000;
const UNSURE_BELOW = 0.5;
const OPENING = /[\p{Ps}\p{Pi}"'¿¡]{0,2}$/u;
const CLOSING = /^(?:['’]s)?(?:(?![\p{Ps}\p{Pi}])\p{P}){0,3}/u;

/** The text as typed, with its words marked. It is one stop for Tab, and the arrow keys move within it. */
export class Reading {
  private words: Word[] = [];
  private readonly indexOfMark = new WeakMap<Element, number>();
  private chosen?: Word;
  private tabStop?: HTMLElement;

  constructor(
    private readonly container: HTMLElement,
    private readonly onChoice: (word?: Word) => void,
  ) {
    container.addEventListener('click', ({ target }) => {
      const index = this.indexOfMark.get(target as Element);
      if (index !== undefined) this.choose(index, target as HTMLElement);
    });
    container.addEventListener('keydown', (event) => this.onKey(event));
  }

  show({ text, spans }: TaggedDocument): void {
    this.setChosen(undefined);
    this.words = spans.map((span) => ({ span, marks: [] }));
    const parts = spans
      .flatMap((span, index) => partsOf(span).map(({ start, end }) => ({ start, end, index })))
      .sort((a, b) => a.start - b.start);

    const blocks = document.createDocumentFragment();
    let block = blocks.appendChild(element('div'));
    let [blockStart, shownUpTo] = [0, 0];
    for (const [i, { start, end, index }] of parts.entries()) {
      let gap = text.slice(shownUpTo, start);
      const lineEnd = gap.lastIndexOf('\n') + 1;
      if (lineEnd > 0 && start - blockStart > BLOCK_CHARS) {
        block.append(gap.slice(0, lineEnd));
        [block, blockStart, gap] = [blocks.appendChild(element('div')), start, gap.slice(lineEnd)];
      }
      // A line may break on either side of a mark, so its punctuation is tied to it.
      const opening = OPENING.exec(gap)![0];
      const closing = CLOSING.exec(text.slice(end, parts[i + 1]?.start))![0];
      // One model's word may be the particle of another's verb.
      const mark = this.marked(text.slice(Math.max(start, shownUpTo), end), index);
      block.append(
        gap.slice(0, gap.length - opening.length),
        opening || closing ? element('span', {}, opening, mark, closing) : mark,
      );
      shownUpTo = Math.max(shownUpTo, end + closing.length);
    }
    block.append(text.slice(shownUpTo));
    this.container.replaceChildren(blocks);
    this.moveTabStop(this.words[0]?.marks[0]);
  }

  /** Leaves the focus on the word that was chosen. */
  close(): void {
    if (this.chosen) this.tabStop?.focus({ preventScroll: true });
    this.setChosen(undefined);
  }

  private marked(part: string, index: number): HTMLElement {
    const { span, marks } = this.words[index]!;
    const mark = element(
      'mark',
      {
        role: 'button',
        tabindex: -1,
        'aria-expanded': 'false',
        'data-pos': span.pos ?? '',
        // The label is drawn by CSS, so that what is copied is the text alone.
        'data-label': partLabel(span, marks.length),
      },
      part,
    );
    mark.classList.toggle('unsure', isUnsure(span));
    this.indexOfMark.set(mark, index);
    marks.push(mark);
    return mark;
  }

  private onKey(event: KeyboardEvent): void {
    const index = this.indexOfMark.get(event.target as Element);
    if (index === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    const step = getComputedStyle(this.container).direction === 'rtl' ? -1 : 1;
    const destinations: Record<string, number> = {
      Enter: index,
      ' ': index,
      ArrowRight: index + step,
      ArrowLeft: index - step,
      Home: 0,
      End: this.words.length - 1,
    };
    const next = destinations[event.key];
    if (next === undefined) return;
    event.preventDefault();
    if (this.words[next]) this.choose(next);
  }

  private choose(index: number, mark = this.words[index]!.marks[0]!): void {
    this.setChosen(this.words[index]);
    this.moveTabStop(mark);
    mark.focus({ preventScroll: true });
    mark.scrollIntoView({ block: 'nearest' });
  }

  private setChosen(word: Word | undefined): void {
    for (const mark of this.chosen?.marks ?? []) mark.setAttribute('aria-expanded', 'false');
    for (const mark of word?.marks ?? []) mark.setAttribute('aria-expanded', 'true');
    this.chosen = word;
    this.onChoice(word);
  }

  private moveTabStop(mark: HTMLElement | undefined): void {
    if (this.tabStop) this.tabStop.tabIndex = -1;
    if (mark) mark.tabIndex = 0;
    this.tabStop = mark;
  }
}

function isUnsure({ sense, confidence = 0 }: TaggedSpan): boolean {
  return sense !== null && confidence < UNSURE_BELOW;
}

/** Both parts of a split phrase have its label, and point to each other. */
function partLabel(span: TaggedSpan, part: number): string {
  if (!span.parts) return labelOf(span);
  const label = labelOf(span) || span.lemma;
  return part === 0 ? `${label} →` : `← ${label}`;
}
