// Drops the pieces of other scripts from a SentencePiece vocabulary. Text in the kept scripts is split
// as before, and any other letter by letter.

export interface Trimmed {
  definition: string;
  /** By new id: the old one. */
  kept: Int32Array;
}

/** Matches text that has a letter of none of these scripts, named as in ISO 15924. */
export function outsideScripts(scripts: readonly string[]): RegExp {
  const known = scripts.map((script) => `\\p{scx=${script}}`).join('');
  return new RegExp(`[\\p{L}--[\\p{scx=Zyyy}${known}]]`, 'v');
}

/** The marks that the template names must come first in the vocabulary, as XLM-R's do. */
export function trimTokenizer(definition: string, scripts: readonly string[]): Trimmed {
  const tokenizer = JSON.parse(definition);
  const pieces: [string, number][] = tokenizer.model.vocab;
  const foreign = outsideScripts(scripts);
  const isKept = (piece: string): boolean => piece.length === 1 || !foreign.test(piece);
  const kept = Int32Array.from([...pieces.keys()].filter((id) => isKept(pieces[id]![0])));
  tokenizer.model.vocab = Array.from(kept, (id) => pieces[id]);
  for (const mark of tokenizer.added_tokens) mark.id = kept.indexOf(mark.id);
  return { definition: JSON.stringify(tokenizer), kept };
}
