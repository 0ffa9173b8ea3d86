import { pace, turnIsSpent } from '../base/pacing.js';
import { type Analyser, type IsLemma, keyOf, type Pos, type Token } from '../text/analyser.js';
import { type Passage, passagesOf } from '../text/context.js';
import { Matcher } from '../text/matcher.js';
import type { Document } from './document.js';
import { Spool } from './spool.js';
import { Vocabulary, WordMap } from './vocabulary.js';

export interface CorpusIndex {
  spool: Spool;
  vocabulary: Vocabulary;
  documents: number;
  words: number;
}

export interface IndexSettings {
  analyser: Analyser;
  isLemma: IsLemma;
  /** These count as one term, under their lemma's key, in any of their forms. */
  phrases: Iterable<{ lemma: string; pos: Pos }>;
  folder: string;
  /** Text past this many words is still visited, but is not spooled. */
  maxWords: number;
  /** Sees each sentence. `tokens` are offsets into the sentence. */
  visit?: (sentence: Passage, tokens: Token[], documentNumber: number) => void;
  signal?: AbortSignal;
}

/** The one pass over a corpus: splits, lemmatises, counts and spools it. */
export async function indexCorpus(
  documents: AsyncIterable<Document>,
  settings: IndexSettings,
): Promise<CorpusIndex> {
  const { analyser, maxWords, visit, signal } = settings;
  const index = {
    spool: new Spool(settings.folder),
    vocabulary: new Vocabulary(),
    documents: 0,
    words: 0,
  };
  const termsOf = await termFinder(index.vocabulary, settings);

  for await (const { text } of documents) {
    for (const passage of passagesOf(text, analyser)) {
      const { sentence } = passage;
      const tokens = analyser.tokens(sentence);
      visit?.(passage, tokens, index.documents);
      if (index.words < maxWords) {
        const terms = termsOf(sentence, tokens);
        index.words += terms.length;
        if (index.spool.add(sentence, terms)) await index.spool.flush();
      }
      if (turnIsSpent()) await pace(signal);
    }
    if (index.words < maxWords) index.spool.add('', []); // so that no context crosses documents
    index.documents++;
  }
  await index.spool.flush();
  return index;
}

async function termFinder(
  vocabulary: Vocabulary,
  { analyser, isLemma, phrases, signal }: IndexSettings,
): Promise<(sentence: string, tokens: Token[]) => number[]> {
  const matcher = new Matcher<string>(analyser);
  for (const { lemma, pos } of phrases) {
    const term = keyOf(analyser, lemma);
    for (const form of analyser.forms(lemma, pos)) matcher.add(form.text, term);
    if (turnIsSpent()) await pace(signal);
  }

  const idOfKey = new WordMap<number>();
  const idOfWord = (key: string): number | undefined => {
    let id = idOfKey.get(key);
    if (id !== undefined) return id;
    id = vocabulary.admit(analyser.lemma(key, isLemma));
    if (id !== undefined) idOfKey.add(key, id);
    return id;
  };

  return (sentence, tokens) => {
    const matches = matcher.find(sentence, tokens).reverse();
    const ids: number[] = [];
    for (let i = 0; i < tokens.length; ) {
      const phrase = matches.at(-1)?.firstToken === i ? matches.pop() : undefined;
      const { key, isWord } = tokens[i]!;
      const id = phrase ? vocabulary.admit(phrase.values[0]!) : isWord ? idOfWord(key) : undefined;
      i = phrase?.endToken ?? i + 1;
      if (id === undefined) continue;
      vocabulary.counts[id]!++;
      ids.push(id);
    }
    return ids;
  };
}
