import { isUtf8 } from 'node:buffer';
import { z } from '../base/zod.js';

// The tokenizers library trusts the components of a tokenizer.json to fit one another. Where they do
// not, it panics, which ends the process. These checks come first.

const piece = z.object({
  SpecialToken: z.object({ id: z.string() }).optional(),
  Sequence: z.object({ id: z.string() }).optional(),
});
const templateSchema = z.object({
  single: z.array(piece),
  special_tokens: z.record(
    z.string(),
    z.object({ ids: z.array(z.unknown()), tokens: z.array(z.unknown()) }),
  ),
});

type Component = Record<string, unknown>;

/** Throws the reason why the library cannot be given this tokenizer. */
export function checkTokenizer({
  model,
  normalizer,
  pre_tokenizer,
  post_processor,
}: Component): void {
  // The library goes by a component's fields where its type is missing or unknown.
  for (const component of [normalizer, pre_tokenizer, post_processor].flatMap(componentsOf)) {
    if ('precompiled_charsmap' in component || component.type === 'Precompiled')
      expect(isCharacterMap(component.precompiled_charsmap), 'its character map is damaged');
    if ('single' in component)
      expect(isTemplate(component), 'its template names a mark that it lacks');
    expect(
      component.type !== 'FixedLength' || component.length !== 0,
      'it cuts text into empty pieces',
    );
  }
  expect(mergesFit(Object(model)), 'a merge is not in its vocabulary');
}

function expect(condition: boolean, fault: string): void {
  if (!condition) throw new Error(fault);
}

/** A sequence holds further components. */
function componentsOf(value: unknown): Component[] {
  if (typeof value !== 'object' || value === null) return [];
  const { normalizers, pretokenizers, processors } = value as Component;
  const inner = Array.isArray(value) ? value : [normalizers, pretokenizers, processors];
  return [value as Component, ...inner.flatMap(componentsOf)];
}

function isTemplate(component: Component): boolean {
  const { data } = templateSchema.safeParse(component);
  if (!data) return false;
  const marks = new Map(Object.entries(data.special_tokens));
  return (
    data.single.every(({ SpecialToken: mark, Sequence: text }) =>
      mark ? marks.has(mark.id) : text?.id === 'A',
    ) && [...marks.values()].every(({ ids, tokens }) => ids.length === tokens.length)
  );
}

function mergesFit({ merges, vocab, continuing_subword_prefix }: Component): boolean {
  if (!Array.isArray(merges)) return true;
  const prefix = String(continuing_subword_prefix ?? '');
  return merges.every((merge) => {
    if (String(merge).startsWith('#version')) return true;
    const [left, right] = Array.isArray(merge) ? merge : merge.split(' ');
    return (
      right?.startsWith(prefix) && Object.hasOwn(Object(vocab), left + right.slice(prefix.length))
    );
  });
}

/**
 * SentencePiece's map: a count of bytes, a double-array trie of that many, and then the
 * replacements in UTF-8. Each step through the trie must stay inside it, and end at a character.
 */
function isCharacterMap(base64: unknown): boolean {
  const bytes = Buffer.from(String(base64), 'base64');
  const trieBytes = bytes.length >= 4 ? bytes.readUInt32LE() : 0;
  const isWhole = trieBytes > 0 && trieBytes % 1024 === 0 && 4 + trieBytes <= bytes.length;
  const replacements = bytes.subarray(4 + trieBytes);
  if (!isWhole || bytes.toString('base64') !== base64 || !isUtf8(replacements)) return false;

  const unitAt = (index: number): number => bytes.readInt32LE(4 + 4 * index);
  for (let index = 0; 4 * index < trieBytes; index++) {
    const unit = unitAt(index);
    if (unit < 0 && index > 0) continue; // a leaf
    const children = index ^ ((unit >>> 10) << (unit & 0x200 ? 8 : 0));
    if (children < 0 || 4 * children >= trieBytes) return false;
    const hasLeaf = unit & 0x100;
    const firstByte = hasLeaf ? replacements[unitAt(children) & 0x7fffffff] : 0;
    if (firstByte === undefined || firstByte >> 6 === 0b10) return false;
  }
  return true;
}
