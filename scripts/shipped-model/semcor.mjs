// SemCor as documents that teach all that raw text asks: senses, and what to leave alone.
import { NO_SENSE } from '../../dist/corpus/document.js';
import { documentOfText, readUnifiedTexts } from '../../dist/corpus/unified.js';

// Every so-manyth fully labelled text is kept out of training, to choose settings on.
const HELD_OUT_EVERY = 24;
// SemCor gives a name the sense of one of these words.
const KINDS_OF_NAME = new Set(['person', 'group', 'location']);
const MODALS = /^(?:'\w+|wo|ca|sha|ought|need|dare|\w+n't|cannot)$/;

export async function readSemCor(path, lexicon, english) {
  const training = [];
  const heldOut = [];
  let fullTexts = 0;
  for await (const text of readUnifiedTexts(path)) {
    // Some texts have labels on their verbs only.
    const isFull = text.sentences.some((tokens) =>
      tokens.some(({ id, pos }) => id && pos === 'NOUN'),
    );
    const sentences = text.sentences.map((tokens) =>
      tokens.map((token) => relabelled(token, isFull, lexicon, english)),
    );
    const document = documentOfText({ ...text, sentences });
    if (isFull && ++fullTexts % HELD_OUT_EVERY === 0) {
      heldOut.push({
        ...document,
        spans: document.spans.filter(({ gold }) => gold && gold[0] !== NO_SENSE),
      });
    } else {
      training.push(training.length % 2 === 0 ? document : asTyped(document));
    }
  }
  return { training, heldOut };
}

function relabelled(token, isFull, lexicon, english) {
  const { text, lemma, pos, id } = token;
  const unknown = { text, id: id ?? 'unknown' };
  if (id) {
    if (!KINDS_OF_NAME.has(lemma) || text.toLowerCase().startsWith(lemma)) return token;
    // A surname is usually someone else's, but a place or a full name is the one that WordNet means.
    const mayBeListed =
      (lemma !== 'person' || text.includes(' ')) && lexicon.candidatesOfSpan(text).length > 0;
    return mayBeListed ? unknown : { text, id, gold: [NO_SENSE] };
  }
  // A content word with no label has lost it between versions of WordNet; it is not without a sense.
  const word = text.toLowerCase();
  const isContent =
    ['NOUN', 'VERB', 'ADJ', 'ADV'].includes(pos) &&
    /^\w/.test(word) &&
    !english.isFunctionWord(word) &&
    !MODALS.test(word);
  return isFull && isContent ? unknown : token;
}

const TOKENISATION = /`` ?| ?''|\n\n| (?=[,.;:!?%)]|n't\b|'(?:s|re|ll|d|ve|m)\b)|(?<=[($]) /g;

/** Undoes the tokenisation, so that the model meets text as people type it too. */
export function asTyped({ id, text, spans }, sentenceBreak = '\n') {
  const shifts = new Int32Array(text.length + 1);
  const typed = text.replace(TOKENISATION, (found, at) => {
    const replacement = { '\n\n': sentenceBreak, ' ': '' }[found] ?? '"';
    shifts[at + found.length] = replacement.length - found.length;
    return replacement;
  });
  for (let i = 1; i < shifts.length; i++) shifts[i] += shifts[i - 1];
  return {
    id,
    text: typed,
    spans: spans.map((span) => ({
      ...span,
      start: span.start + shifts[span.start],
      end: span.end + shifts[span.end],
    })),
  };
}
