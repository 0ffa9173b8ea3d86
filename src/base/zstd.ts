// Zstandard by libzstd itself, as the zstddec package compiles it to WebAssembly.
import { readFileSync } from 'node:fs';

interface Libzstd {
  memory: { buffer: ArrayBuffer };
  malloc(bytes: number): number;
  ZSTD_createDCtx(): number;
  /** 0 at a frame's end, more within a frame, and a negated error code for a fault. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

const BUFFER_BYTES = 2 ** 16;
const MAX_IDLE_BYTES = 2 ** 25;
// By their numbers in zstd_errors.h.
const FAULTS: Record<number, string> = {
  10: 'it holds something other than Zstandard frames',
  22: 'its checksum does not match',
  32: 'it needs the dictionary that it was packed with',
};
const WINDOW_TOO_LARGE = 16;

/** libzstd's own limit is 128 MiB, which bounds the memory that a file can ask for. */
export class WindowTooLarge extends Error {}

/** An instance of libzstd, and the addresses of what is allocated in it. It is all collected together. */
interface Instance {
  zstd: Libzstd;
  context: number;
  input: number;
  output: number;
  /** A ZSTD_inBuffer and a ZSTD_outBuffer: each an address, a size and a position. */
  cursors: number;
}

let compiled: object | undefined;
/** Kept for the next file, as making one takes longer than a small file does. */
let idle: Instance | undefined;

// The package's own wrapper takes no asynchronous input, and loops for ever on damaged data. So only
// its binary is used, and its version is pinned.
function instantiate(): Instance {
  if (!compiled) {
    const script = readFileSync(new URL(import.meta.resolve('zstddec/stream')), 'latin1');
    compiled = new WebAssembly.Module(Buffer.from(/wasm = "(.+?)"/.exec(script)![1]!, 'base64'));
  }
  const env = { emscripten_notify_memory_growth() {} };
  const zstd = new WebAssembly.Instance(compiled, { env }).exports as Libzstd;
  const [input, output] = [zstd.malloc(BUFFER_BYTES), zstd.malloc(BUFFER_BYTES)];
  return { zstd, context: zstd.ZSTD_createDCtx(), input, output, cursors: zstd.malloc(24) };
}

export class ZstdDecoder {
  private readonly instance = idle ?? instantiate();
  private isWhole = false;

  constructor() {
    idle = undefined;
  }

  /** Unpacks the next bytes, a bounded piece at a time. */
  *push(bytes: Uint8Array): Generator<Uint8Array> {
    const { zstd, context, input, output, cursors } = this.instance;
    // Views of the memory do not outlive its growth.
    const heap = (): Uint8Array => new Uint8Array(zstd.memory.buffer);
    const fields = (): Uint32Array => new Uint32Array(zstd.memory.buffer, cursors, 6);
    // libzstd leaves a frame's last byte unread until it has given all of the frame's output.
    for (let rest = bytes; rest.length > 0; ) {
      const packed = rest.subarray(0, BUFFER_BYTES);
      heap().set(packed, input);
      fields().set([input, packed.length, 0, output, BUFFER_BYTES, 0]);
      const status = zstd.ZSTD_decompressStream(context, cursors + 12, cursors);
      if (status === -WINDOW_TOO_LARGE) throw new WindowTooLarge('a window of over 128 MiB');
      if (status < 0) throw new Error(FAULTS[-status] ?? `libzstd's error ${-status}`);
      const [, , read, , , written] = fields();
      this.isWhole = status === 0;
      rest = rest.subarray(read);
      if (written) yield heap().slice(output, output + written);
    }
  }

  end(): void {
    if (!this.isWhole) throw new Error('unexpected end of file');
    if (this.instance.zstd.memory.buffer.byteLength <= MAX_IDLE_BYTES) idle = this.instance;
  }
}
