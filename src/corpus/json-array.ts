import { PolysemeError } from '../base/errors.js';
import { MAX_NESTING } from '../base/validate.js';
import { documentTooLarge } from './document.js';
import { MAX_RECORD_CHARS, type OpenFile } from './open-file.js';
import { badRecord, type InputRecord, jsonRecord } from './record.js';

/** Streams the items of a JSON array; or values that follow one another, however they are laid out. */
export async function* readJson(file: OpenFile): AsyncGenerator<InputRecord[]> {
  const cutter = new ValueCutter(file);
  for await (const piece of file.pieces) yield cutter.cut(piece);
  yield cutter.finish();
}

/** Only finds where each value ends. Each is parsed apart, so that a bad one costs no other. */
class ValueCutter {
  private line = 1;
  private previous = '';
  private isInArray = false;
  private isInString = false;
  private isEscaped = false;
  private depth = 0;
  /** The bracket that opened each depth. */
  private readonly openers: string[] = [];
  /** The last character that was neither in a string nor white space. */
  private lastMark = '';
  /** The value in hand, as far as earlier pieces hold it. */
  private value?: { line: number; raw: string };

  constructor(private readonly file: OpenFile) {}

  cut(piece: string): InputRecord[] {
    const records: InputRecord[] = [];
    let start = 0;
    for (let i = 0; i < piece.length; i++) {
      const char = piece[i]!;
      if (this.value && this.endsValue(char)) records.push(this.take(piece.slice(start, i)));
      if (!this.value && this.opensValue(char)) {
        this.value = { line: this.line, raw: '' };
        start = i;
      }
      if (this.value) this.follow(char);
      if (char === '\r' || (char === '\n' && this.previous !== '\r')) this.line++;
      this.previous = char;
    }
    if (!this.value) return records;
    this.value.raw += piece.slice(start);
    if (this.value.raw.length > MAX_RECORD_CHARS)
      throw documentTooLarge(`${this.file.name}:${this.value.line}`);
    return records;
  }

  finish(): InputRecord[] {
    const records = this.value ? [this.take('')] : [];
    if (!this.isInArray) return records;
    const { name } = this.file;
    const message = `${name}:${this.line}: the array has no closing bracket. The file may be cut short.`;
    return [...records, badRecord(name, this.line, '', new PolysemeError('BAD_INPUT', message))];
  }

  private opensValue(char: string): boolean {
    if (char !== (this.isInArray ? ']' : '[')) return !/[\s,]/.test(char);
    this.isInArray = !this.isInArray;
    return false;
  }

  private endsValue(char: string): boolean {
    if (this.isInString) return false;
    if (this.depth <= 0) return /[\s,\]{]/.test(char);
    // An object where none may stand is the next value, after one that was cut short.
    if (char !== '{' || this.depth > MAX_NESTING) return false;
    return !(this.openers[this.depth] === '{' ? ':' : '[,').includes(this.lastMark);
  }

  private follow(char: string): void {
    if (this.isInString) {
      // No string holds a line break, so one with no closing quote ends there.
      this.isInString = char !== '\n' && (this.isEscaped || char !== '"');
      this.isEscaped = !this.isEscaped && char === '\\';
      return;
    }
    if (char > ' ') this.lastMark = char;
    if (char === '"') this.isInString = true;
    else if (char === '}' || char === ']') this.depth--;
    else if (char === '{' || char === '[') {
      if (++this.depth <= MAX_NESTING) this.openers[this.depth] = char;
    }
  }

  private take(rest: string): InputRecord {
    const { line, raw } = this.value!;
    this.value = undefined;
    this.depth = 0;
    this.isInString = false;
    this.isEscaped = false;
    return jsonRecord(this.file, line, raw + rest);
  }
}
