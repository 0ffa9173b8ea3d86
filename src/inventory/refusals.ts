import { PolysemeError } from '../base/errors.js';
import { type Inventory, titleOf } from './inventory.js';

/** The name of the empty inventory, which a language other than English has by default. */
export const NO_INVENTORY = 'no inventory';

function notIn(inventory: Inventory, remedy: string): string {
  return inventory.name === NO_INVENTORY
    ? `cannot be looked up: polyseme has no inventory of its own for the language "${inventory.language}". Give a wordnet as --inventory`
    : `is not in ${titleOf(inventory)}. ${remedy}`;
}

export function unknownWord(lemma: string, inventory: Inventory): PolysemeError {
  const message = `"${lemma}" ${notIn(inventory, 'Give its dictionary form')}, or describe its senses in a targets file.`;
  return new PolysemeError('UNKNOWN_WORD', message);
}

export function unknownId(id: string, inventory: Inventory): PolysemeError {
  const remedy =
    'Ids differ between thesauri and versions; "polyseme senses WORD" lists the right ones';
  return new PolysemeError('UNKNOWN_SYNSET', `${id} ${notIn(inventory, remedy)}.`);
}

export function wrongLanguage(place: string, wanted: string, found: string[]): PolysemeError {
  const message = `${place}: expected an inventory for the language ${wanted}, but found ${found.join(', ')}. Change the language or the inventory.`;
  return new PolysemeError('INVALID_ARGUMENT', message);
}
