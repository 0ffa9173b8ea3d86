// The blocks of Markdown that may be of any length, and hide all that is in them.
import type { Range } from '../analyser.js';

// YAML or TOML. Without a key on its first line, it may be prose between two rules.
const FRONT_MATTER =
  /^\ufeff?(---|\+\+\+)[ \t]*\r?\n(?:(?:#.*)?\r?\n){0,9}(?:["']?[\w.-]+["']? ?[:=]|\[)[\s\S]*?\n(?:\1|\.\.\.)[ \t]*(?![^\r\n])/;
const LONGEST_FRONT_MATTER_CHARS = 2 ** 16;

const FENCE = /`{3,}|~{3,}/g;
// A fence may stand in a quotation or a list.
const MARGIN = /(?:^|[\r\n])\ufeff?[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) +)?$/;
const MARGIN_CHARS = 40;
const INFO = /([^`\r\n]{0,200})(?:\r\n?|\n)([ \t]{0,99}[\r\n])?/y;
const LANGUAGE = /^ ?\w[\w+#-]* ?$/;
const LINE_END = /[ \t]{0,99}(?![^\r\n])/y;

/** Front matter and fenced code, in order. It yields undefined as it works, so that a caller can pause. */
export function* hiddenBlocks(text: string): Generator<Range | undefined> {
  let offset = FRONT_MATTER.exec(text.slice(0, LONGEST_FRONT_MATTER_CHARS))?.[0].length ?? 0;
  if (offset > 0) yield { start: 0, end: offset };
  // The marks of which one fence was never closed. A second search for each would be quadratic.
  const unclosed = new Set<string>();
  for (let fence = fenceFrom(text, offset); fence; fence = fenceFrom(text, offset)) {
    offset = fence.end;
    const info = infoOf(text, fence);
    const mark = text[fence.start]!;
    let end: number | undefined;
    if (info !== undefined) {
      if (!unclosed.has(mark)) end = yield* closingOf(text, fence);
      if (end === undefined) unclosed.add(mark);
      // A text may be cut short in its code.
      if (mark === '`' && LANGUAGE.test(info)) end ??= text.length;
    }
    yield end === undefined ? undefined : { start: fence.start, end };
    offset = end ?? offset;
  }
}

function fenceFrom(text: string, offset: number): Range | undefined {
  FENCE.lastIndex = offset;
  const match = FENCE.exec(text);
  return match ? { start: match.index, end: FENCE.lastIndex } : undefined;
}

function opensLine(text: string, offset: number): boolean {
  return MARGIN.test(text.slice(Math.max(0, offset - MARGIN_CHARS), offset));
}

/** What follows an opening fence on its line. Undefined if it opens no code. */
function infoOf(text: string, { start, end }: Range): string | undefined {
  INFO.lastIndex = end;
  const [, info, blankLine] = INFO.exec(text) ?? [];
  if (info === undefined || info.includes("''") || !opensLine(text, start)) return undefined;
  // Plain text has tildes under its headings and between its scenes.
  const isRule =
    text[start] === '~' && (info.trim() ? info.includes('~') : blankLine || end - start > 4);
  return isRule ? undefined : info;
}

function* closingOf(text: string, opening: Range): Generator<undefined, number | undefined> {
  for (let fence = fenceFrom(text, opening.end); fence; fence = fenceFrom(text, fence.end)) {
    const { start, end } = fence;
    LINE_END.lastIndex = end;
    const fits = text[start] === text[opening.start] && end - start >= opening.end - opening.start;
    // In a chat, the fence often closes the last line of the code.
    if (fits && LINE_END.test(text) && (text[start - 1] !== ' ' || opensLine(text, start)))
      return end;
    yield;
  }
  return undefined;
}
