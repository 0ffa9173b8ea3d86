import { basename } from 'node:path';
import type { Watch } from '../base/watch.js';
import type { Pos } from '../text/analyser.js';
import type { InventoryFormat } from './source.js';
import { type Concept, type Contents, type Entry, type Link, Thesaurus } from './thesaurus.js';
import { readXml, type XmlElement, type XmlVisitor } from './xml.js';

const POS_OF_TAG = new Map<string, Pos>([
  ['N', 'NOUN'],
  ['V', 'VERB'],
  ['Adj', 'ADJ'],
  ['Adv', 'ADV'],
]);

type Part = 'synsets' | 'senses' | 'synset_relations';

/** The files of one kind, such as synsets.N.xml and synsets.V.xml.gz. */
function filesOfPart(part: Part, paths: readonly string[]): string[] {
  return paths.filter((path) => basename(path).toLowerCase().startsWith(`${part}.`));
}

/** Only the synsets are needed: the other files add phrases' spelling and the links. */
async function readRuWordNet(paths: readonly string[], watch: Watch): Promise<Contents> {
  const concepts: Concept[] = [];
  const entries = new Map<string, Entry>();
  const links: Link[] = [];

  const addEntry = (sense: XmlElement, written: string, synset: string): void => {
    const id = sense.required('id');
    entries.set(id, { id, lemma: written.toLowerCase(), synset });
  };
  let synset = '';
  const visitors: [Part, XmlVisitor][] = [
    [
      'synsets',
      {
        open: (element) => {
          if (element.name !== 'synset') return;
          synset = element.required('id');
          const pos = POS_OF_TAG.get(element.required('part_of_speech'));
          const gloss =
            element.optional('definition').trim() || element.optional('ruthes_name').toLowerCase();
          if (pos) concepts.push({ id: synset, pos, gloss, examples: [] });
        },
        close: (element) => {
          if (element.name === 'sense') addEntry(element, element.text(), synset);
        },
      },
    ],
    [
      // The synsets lemmatise a phrase word by word. Its `name` here is as people write it.
      'senses',
      {
        open: (element) => {
          if (element.name !== 'sense') return;
          addEntry(element, element.required('name'), element.required('synset_id'));
        },
      },
    ],
    [
      'synset_relations',
      {
        open: (element) => {
          if (element.name !== 'relation') return;
          // "Parent" and "child" are the ends of the link, not places in the hierarchy.
          const from = element.required('parent_id');
          const to = element.required('child_id');
          links.push({ from, relation: element.required('name'), to });
        },
      },
    ],
  ];
  for (const [part, visitor] of visitors) {
    for (const path of filesOfPart(part, paths)) await readXml(path, visitor, watch);
  }
  const title = { name: 'RuWordNet', version: '', language: 'ru' };
  return { ...title, concepts, entries: [...entries.values()], links };
}

export const ruWordNet: InventoryFormat = async ({ isFolder, roots, watch }) => {
  const files = [...roots.keys()];
  const hasSynsets = filesOfPart('synsets', files).some((file) => roots.get(file) === 'synsets');
  return isFolder && hasSynsets
    ? Thesaurus.build(await readRuWordNet(files, watch), watch)
    : undefined;
};
