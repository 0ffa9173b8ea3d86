// Defines a synset in the many ways that dictionaries do.

import { lemmasAround } from '../../dist/inventory/inventory.js';
import { shortened } from '../../dist/learn/definition.js';
import { SHARED_ROWS } from '../../dist/lexicon/lexicon.js';

const MAX_GLOSS_CHARS = 110;
const LEAST_GLOSSES = 2000;

/** What a wordnet says in its own language, by row of the English model's head. */
export function describeWordnet(inventory, wordNet, rowOfSynset) {
  const described = new Map();
  for (const id of inventory.synsetIds()) {
    const synset = inventory.synset(id);
    const isOwn = inventory === wordNet || synset.gloss !== wordNet.synset(id).gloss;
    const { synonyms, hypernyms } = lemmasAround('', [synset], inventory);
    described.set(rowOfSynset.get(id), {
      gloss: isOwn ? shortened(synset.gloss, MAX_GLOSS_CHARS) : '',
      synonyms: synonyms.slice(0, 4),
      hypernym: hypernyms[0],
    });
  }
  return described;
}

export class Glosses {
  /** `wordnets` has what `describeWordnet` gives, by language. */
  constructor(wordnets, wordNet, random) {
    Object.assign(this, { wordnets, random });
    this.partsOfSpeech = wordNet.synsetIds().map((id) => wordNet.synset(id).pos);
    this.glossed = [...wordnets.keys()].filter(
      (language) =>
        language !== 'en' &&
        [...wordnets.get(language).values()].filter(({ gloss }) => gloss).length >= LEAST_GLOSSES,
    );
  }

  /**
   * One way of defining for a whole group of rivals, or the way would give the answer away. It gives
   * undefined for a sense that it has nothing on, and is never short of one of the `answers`.
   */
  style(language, answers) {
    const { random } = this;
    const gloss = (source) => (row) => this.wordnets.get(source).get(row)?.gloss;
    const synonyms = (source, row, lemma) =>
      (this.wordnets.get(source).get(row)?.synonyms ?? [])
        .filter((other) => other.toLowerCase() !== lemma)
        .slice(0, 3);
    const relatives = (row, lemma) =>
      [...synonyms(language, row, lemma), this.wordnets.get(language).get(row)?.hypernym]
        .filter(Boolean)
        .join(', ');
    const translated = (row, lemma) =>
      [synonyms('en', row, lemma).slice(0, 2).join(', '), gloss('en')(row)]
        .filter(Boolean)
        .join('; ');

    const isEnglish = language === 'en';
    const choices = [
      [isEnglish ? 0 : 0.7, gloss(language)],
      [isEnglish ? 0.1 : 0.22, relatives],
      ...random.shuffled(this.glossed).map((other) => [isEnglish ? 0.13 : 0.2, gloss(other)]),
      [0.4, translated],
      [1, gloss('en')],
    ];
    const [, describe] = choices.find(
      ([chance, way]) =>
        random.next() < chance && answers.every(({ row, lemma }) => way(row, lemma)),
    );
    const [isSentence, hasPos] = [random.next() < 0.25, random.next() < 0.85];
    return (row, lemma) => {
      const text = describe(row, lemma);
      if (!text) return undefined;
      return {
        lemma,
        pos: hasPos ? this.partsOfSpeech[row - SHARED_ROWS] : undefined,
        gloss: isSentence ? `${text[0].toUpperCase()}${text.slice(1).replace(/\.?$/, '.')}` : text,
      };
    };
  }
}
