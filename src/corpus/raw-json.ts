// JSON.parse rounds 64-bit ids, and forgets the zero of 1.10. So a field that holds such a number is
// kept as text, and written out as that text. This is JSON.rawJSON, which Node 20 lacks.
import { randomUUID } from 'node:crypto';

const PLACEHOLDER = randomUUID();
/** While `toJson` runs: the text for each placeholder that it has written. */
let placed: string[] | undefined;

export class RawJson {
  readonly json: string;

  constructor(json: string) {
    // Without strings all white space can go. With them, only line breaks are sure to lie outside.
    this.json = json.replace(json.includes('"') ? /[\r\n]\s*/g : /\s+/g, '');
  }

  toJSON(): unknown {
    return placed?.push(this.json) ? PLACEHOLDER : JSON.parse(this.json);
  }
}

/** As JSON.stringify, and it writes RawJson as it stands and BigInts in full. */
export function toJson(value: unknown): string {
  try {
    return stringify(value);
  } catch {
    return stringify(value, (_, inner) =>
      typeof inner === 'bigint' ? new RawJson(String(inner)).toJSON() : inner,
    );
  }
}

function stringify(value: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  const texts: string[] = [];
  placed = texts;
  try {
    const json = JSON.stringify(value, replacer);
    let next = 0;
    return texts.length > 0 ? json.replaceAll(`"${PLACEHOLDER}"`, () => texts[next++]!) : json;
  } finally {
    placed = undefined;
  }
}

/** The text of each member of a valid JSON object or array, under its name or index. */
export function membersOf(json: string): Map<string | number, string> {
  const members = new Map<string | number, string>();
  const outer = /["[\]{},:]/g;
  const inner = /["[\]{}]/g;
  let name: string | undefined;
  for (let start = 1, at = 1, depth = 1; depth > 0; ) {
    const marks = depth === 1 ? outer : inner;
    marks.lastIndex = at;
    marks.test(json);
    at = marks.lastIndex;
    const mark = json[at - 1];
    if (mark === '"') at = endOfString(json, at);
    else if (mark === '[' || mark === '{') depth++;
    else if (depth > 1) depth--;
    else {
      const text = json.slice(start, at - 1).trim();
      if (mark === ':') name = JSON.parse(text);
      else if (text) members.set(name ?? members.size, text);
      if (mark === ']' || mark === '}') depth--;
      start = at;
    }
  }
  return members;
}

function endOfString(json: string, from: number): number {
  for (let quote = json.indexOf('"', from); ; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}
