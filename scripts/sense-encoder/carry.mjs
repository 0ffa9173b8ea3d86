// Labels another language's words. A word takes those of its synsets that the English sentence has.
import { getOrCreate, groupBy, sum } from '../../dist/base/collections.js';
import { normalised } from '../../dist/base/probabilities.js';
import { NOT_A_WORD, SHARED_ROWS } from '../../dist/lexicon/lexicon.js';
import { isCapitalAt } from '../../dist/text/tokens.js';
import { aligned, europarlLines, ntrexLines } from './parallel.mjs';

const LEAST_NOTED = 0.05;
const LEAST_EVIDENCE = 0.5;
// A short, common word whose senses are hardly ever in the English sentence is a function word.
const FUNCTION_WORD = { commonest: 80, mostLetters: 5, mostCarried: 0.04 };

/** What a translation needs of a labelled English sentence. */
export function evidenceOf({ text, words }) {
  const senses = new Map();
  const common = new Set();
  for (const { start, end, rows, label } of words) {
    for (const [i, row] of rows.entries()) {
      if (row < SHARED_ROWS || label[i] < LEAST_NOTED) continue;
      senses.set(row, Math.max(label[i], senses.get(row) ?? 0));
      common.add(text.slice(start, end));
    }
  }
  const capitalised = text.match(/(?<= )\p{Lu}\p{L}+/gu) ?? [];
  return { text, senses, names: new Set(capitalised.filter((word) => !common.has(word))) };
}

export class Carrier {
  #readings = new Map();

  constructor(inventory, analyser, rowOfSynset) {
    Object.assign(this, { inventory, analyser, rowOfSynset });
  }

  async fromParallelText(data, ntrexCode, english) {
    const read = (lines) => lines.map((text) => this.#sentenceOf(text));
    const news = read(await ntrexLines(data, ntrexCode)).map((one, i) => [one, english.ntrex[i]]);
    const debates = [...(await europarlLines(data, this.inventory.language))].flatMap(
      ([sitting, lines]) => [...aligned(read(lines), english.europarl.get(sitting) ?? [])],
    );
    const pairs = [...news, ...debates];
    for (const [sentence, { senses }] of pairs) carry(sentence, senses);
    const functionWords = functionWordsOf(pairs.flatMap(([{ words }]) => words));
    const finish = ([{ text, words }, { names }]) => ({
      text,
      words: words.flatMap((word) => {
        const isName = isCapitalAt(text, word.start) && names.has(text.slice(word.start, word.end));
        if (functionWords.has(word.key) || (isName && !word.label))
          return withBackground(word, [...word.rows.map(() => 0), 1]);
        return word.label ? withBackground(word, [...word.label, 0]) : [];
      }),
    });
    return { news: news.map(finish), debates: debates.map(finish) };
  }

  /** Each of a wordnet's examples is a use of its synset. */
  fromExamples() {
    return this.inventory.synsetIds().flatMap((id) =>
      this.inventory.synset(id).examples.flatMap((text) => {
        const sentence = this.#sentenceOf(text);
        carry(sentence, new Map([[this.rowOfSynset.get(id), 1]]));
        const words = sentence.words.filter(({ label }) => label);
        if (words.length === 0) return [];
        return { text, words: words.map((word) => withBackground(word, [...word.label, 0])) };
      }),
    );
  }

  #sentenceOf(text) {
    const tokens = this.analyser.tokens(text).filter(({ key }) => /\p{L}/u.test(key));
    const words = tokens.map(({ start, end, key }) => {
      const { lemmas, rows } = getOrCreate(this.#readings, key, () => this.#readingsOf(key));
      return { start, end, key, lemmas, rows, label: undefined };
    });
    return { text, words };
  }

  #readingsOf(key) {
    const lemmaOfRow = new Map();
    for (const { lemma, pos } of [{ lemma: key }, ...this.analyser.baseForms(key)]) {
      for (const sense of this.inventory.senses(lemma))
        if (!pos || pos === sense.pos) lemmaOfRow.set(this.rowOfSynset.get(sense.synset), lemma);
    }
    return { rows: [...lemmaOfRow.keys()], lemmas: [...lemmaOfRow.values()] };
  }
}

function carry({ words }, senses) {
  for (const word of words) {
    const evidence = word.rows.map((row) => senses.get(row) ?? 0);
    if (sum(evidence) >= LEAST_EVIDENCE) word.label = normalised(evidence);
  }
}

function functionWordsOf(words) {
  const { commonest, mostLetters, mostCarried } = FUNCTION_WORD;
  const types = [...groupBy(words, ({ key }) => key)].sort((a, b) => b[1].length - a[1].length);
  const isFunctionWord = ([key, uses]) =>
    key.length <= mostLetters &&
    uses.filter(({ label }) => label).length < mostCarried * uses.length;
  return new Set(
    types
      .slice(0, commonest)
      .filter(isFunctionWord)
      .map(([key]) => key),
  );
}

function withBackground({ start, end, lemmas, rows }, label) {
  return { start, end, lemmas: [...lemmas, ''], rows: [...rows, NOT_A_WORD], label };
}
