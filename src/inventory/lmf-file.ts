import type { Watch } from '../base/watch.js';
import type { Pos } from '../text/analyser.js';
import { languageSchema } from '../text/languages.js';
import { POS_OF_LETTER } from './sense-ids.js';
import { readXml, type XmlElement } from './xml.js';

/** A Lexicon or a LexiconExtension. An extension's ids may be those of its base. */
export interface LmfLexicon {
  id: string;
  label: string;
  version: string;
  language: string;
  /** The lexicon that this one extends. */
  base?: string;
  /** The lexicons whose relations this one borrows. */
  required: string[];
  words: Map<string, { lemma: string; pos?: Pos }>;
  forms: { word: string; form: string }[];
  /** How often a sense was met, in each corpus that was counted. */
  counts: { sense: string; count: number }[];
  senses: { id: string; word: string; synset: string; rank: number }[];
  /** `ili` numbers the concept in the Interlingual Index, which all wordnets share. */
  synsets: { id: string; pos?: Pos; ili?: string }[];
  /** Each belongs to a synset or a sense, as do the ends of a link. */
  texts: { owner: string; isExample: boolean; text: string }[];
  links: { from: string; relation: string; to: string }[];
}

/** The lexicons of a file in WN-LMF 1.0 to 1.4. */
export async function readLexicons(path: string, watch: Watch): Promise<LmfLexicon[]> {
  const lexicons: LmfLexicon[] = [];
  let word = '';
  let sensesOfWord = 0;
  let owner = ''; // the sense or synset that was opened last

  const open = (element: XmlElement): void => {
    if (/^Lexicon(?:Extension)?$/.test(element.name)) lexicons.push(emptyLexicon(element));
    const lexicon = lexicons.at(-1);
    if (!lexicon) return;
    switch (element.name) {
      case 'Extends':
        lexicon.base = referenceOf(element);
        break;
      case 'Requires':
        lexicon.required.push(referenceOf(element));
        break;
      case 'LexicalEntry':
      case 'ExternalLexicalEntry':
        word = element.required('id');
        // The senses that an extension adds to a word come after the word's own.
        sensesOfWord = element.name === 'LexicalEntry' ? 0 : 2 ** 20;
        break;
      case 'Lemma':
        lexicon.words.set(word, { lemma: element.optional('writtenForm'), pos: posOf(element) });
        break;
      case 'Form':
        // One that names the Latin script is a romanisation.
        if (!element.optional('script').startsWith('Latn'))
          lexicon.forms.push({ word, form: element.optional('writtenForm') });
        break;
      case 'Sense': {
        owner = element.required('id');
        sensesOfWord++;
        const rank = Number(element.optional('n')) || sensesOfWord;
        const synset = element.required('synset');
        lexicon.senses.push({ id: owner, word, synset, rank });
        break;
      }
      case 'Synset': {
        owner = element.required('id');
        const ili = /^i\d+$/.exec(element.optional('ili'))?.[0]; // "in" only proposes a new one
        lexicon.synsets.push({ id: owner, pos: posOf(element), ili });
        break;
      }
      case 'ExternalSense':
      case 'ExternalSynset':
        owner = element.required('id');
        break;
      case 'SenseRelation':
      case 'SynsetRelation': {
        const relation = element.required('relType');
        const to = element.required('target');
        lexicon.links.push({ from: owner, relation, to });
      }
    }
  };
  const close = (element: XmlElement): void => {
    if (element.name === 'Count' && /^\d{1,9}$/.test(element.text()))
      lexicons.at(-1)?.counts.push({ sense: owner, count: Number(element.text()) });
    const isExample = element.name === 'Example';
    if (!isExample && !/^(?:ILI)?Definition$/.test(element.name)) return;
    const text = element.text().replace(/^"([^"]*)"$/, '$1');
    if (text) lexicons.at(-1)?.texts.push({ owner, isExample, text });
  };
  await readXml(path, { open, close }, watch);
  return lexicons;
}

function emptyLexicon(element: XmlElement): LmfLexicon {
  const id = element.required('id');
  const language = element.required('language');
  return {
    id,
    label: element.optional('label') || id,
    version: element.optional('version'),
    language: languageSchema.safeParse(language).data ?? language,
    required: [],
    words: new Map(),
    forms: [],
    counts: [],
    senses: [],
    synsets: [],
    texts: [],
    links: [],
  };
}

/** Version 1.4 renamed the attribute. */
function referenceOf(element: XmlElement): string {
  return element.optional('ref') || element.required('id');
}

function posOf(element: XmlElement): Pos | undefined {
  return POS_OF_LETTER.get(element.optional('partOfSpeech'));
}
