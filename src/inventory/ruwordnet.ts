import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { forEachPaced } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import type { Pos } from '../text/analyser.js';
import { Thesaurus } from './thesaurus.js';
import { readXml, type XmlElement } from './xml.js';

const POS_OF_TAG: Record<string, Pos> = { N: 'NOUN', V: 'VERB', Adj: 'ADJ', Adv: 'ADV' };
const SENSES_OR_RELATIONS = /^(?:senses|synset_relations)\.(?:.*\.)?xml(?:\.gz|\.zst)?$/i;

/** Only the synsets' files are needed. Those beside them add phrases' spelling and the links. */
export async function readRuWordNet(paths: string[], watch: Watch): Promise<Thesaurus> {
  const thesaurus = await Thesaurus.empty('RuWordNet', 'ru');
  const senses = new Map<string, [id: string, lemma: string, synset: string]>();
  let synset = '';

  const open = (element: XmlElement): void => {
    if (element.name === 'synset') {
      synset = element.required('id');
      const pos = POS_OF_TAG[element.required('part_of_speech')];
      const gloss =
        element.optional('definition').trim() || element.optional('ruthes_name').toLowerCase();
      if (pos) thesaurus.addSynset(synset, pos, gloss);
    } else if (element.name === 'relation') {
      // "Parent" and "child" are the ends of the link, not places in the hierarchy.
      const [from, to] = [element.required('parent_id'), element.required('child_id')];
      thesaurus.addLink(from, element.required('name'), to);
    }
  };
  // Within a synset, a phrase is lemmatised word by word. The senses' own files name it as people write it.
  const close = (element: XmlElement): void => {
    if (element.name !== 'sense') return;
    const id = element.required('id');
    const lemma = (element.optional('name') || element.text()).toLowerCase();
    senses.set(id, [id, lemma, element.optional('synset_id') || synset]);
  };

  const folder = dirname(paths[0]!);
  const others = (await readdir(folder)).filter((name) => SENSES_OR_RELATIONS.test(name)).sort();
  for (const path of [...paths, ...others.map((name) => join(folder, name))])
    await readXml(path, { open, close }, watch);
  await forEachPaced(senses.values(), (sense) => thesaurus.addSense(...sense), watch);
  return thesaurus.finish(watch);
}
