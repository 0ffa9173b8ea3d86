import type { TaggedSpan } from '../../corpus/document.js';
import { percent } from '../../pages/figures.js';
import type { Glossed } from '../page-messages.js';
import { element } from './dom.js';
import type { Service } from './service.js';
import { type Word, written } from './word.js';

const SYNONYMS_SHOWN = 5;
const POS_NAMES: Record<string, string> = {
  NOUN: 'noun',
  VERB: 'verb',
  ADJ: 'adjective',
  ADV: 'adverb',
};

/** The chosen word's likeliest senses. */
export class Panel {
  private lookup?: AbortController;

  constructor(
    private readonly frame: HTMLElement,
    private readonly contents: HTMLElement,
  ) {}

  hide(): void {
    this.lookup?.abort();
    this.frame.classList.remove('open');
    this.contents.replaceChildren();
  }

  /** Shows at once what the answer holds, and then the other senses' glosses. */
  async show(word: Word, service: Service): Promise<void> {
    this.hide();
    this.lookup = new AbortController();
    const { signal } = this.lookup;
    const { span, marks } = word;
    const senses = (span.candidates ?? []).map(({ sense }) => sense);
    const list = listOfSenses(span, []);
    this.contents.append(element('h2', { dir: 'auto' }, written(word)), list);
    this.frame.classList.add('open');
    this.frame.scrollTop = 0;
    if (senses.every((sense) => sense === span.sense)) return;

    const words = marks.map((mark) => mark.textContent);
    try {
      const glosses = await service.glosses({ words, lemma: span.lemma!, senses }, signal);
      list.replaceWith(listOfSenses(span, glosses));
    } catch (error) {
      const message = `The other glosses are missing. ${(error as Error).message}`;
      if (!signal.aborted) list.before(element('p', { class: 'warning' }, message));
    }
  }
}

function listOfSenses(span: TaggedSpan, glosses: readonly Glossed[]): HTMLElement {
  const { sense: chosen, confidence, candidates = [] } = span;
  const answer = chosen === null ? { gloss: 'None of the listed senses' } : span;
  const others = candidates
    .filter(({ sense }) => sense !== chosen)
    .map((other) => item({ ...glosses.find(({ id }) => id === other.sense), ...other }));
  const first = item({ ...answer, confidence }, true);
  return element('ol', {}, first, ...others);
}

type Described = Partial<
  Pick<TaggedSpan, 'sense' | 'confidence' | 'lemma' | 'pos' | 'gloss' | 'synonyms'>
>;

function item(described: Described, isChosen = false): HTMLElement {
  const { sense, confidence, lemma, pos, gloss, synonyms = [] } = described;
  const entry = [lemma, POS_NAMES[pos ?? '']].filter(Boolean).join(', ');
  const odds = element(
    'p',
    { class: 'odds' },
    element('b', {}, percent(confidence)),
    element('meter', { value: confidence ?? 0, 'aria-hidden': 'true' }),
    element('span', { class: 'note' }, entry),
  );
  const alike = isChosen ? synonyms.slice(0, SYNONYMS_SHOWN).join(', ') : '';
  return element(
    'li',
    { class: isChosen ? 'chosen' : '', 'data-pos': pos ?? '' },
    odds,
    element('p', { class: 'gloss', dir: 'auto' }, gloss),
    alike !== '' && element('p', { class: 'note' }, `Also: ${alike}`),
    element('code', {}, sense ?? undefined),
  );
}
