#!/usr/bin/env node
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { CommanderError } from 'commander';
import { messageOf, PolysemeError } from '../base/errors.js';
import { program } from './program.js';

const FAILED = 1;
const WRONG_CALL = 2;
const SMALL_HEAP_BYTES = 100 * 2 ** 20;

const isService = process.argv[2] === 'serve';

// Where memory is plentiful, V8 lets garbage grow to four times the live heap before it collects.
// Each collection delays the requests in hand, so a service is given more room while its heap is small.
function limitGarbage(): void {
  const hasRoom = isService && getHeapStatistics().used_heap_size < SMALL_HEAP_BYTES;
  setFlagsFromString(`--heap-growing-percent=${hasRoom ? 150 : 35}`);
}
limitGarbage();
if (isService) setInterval(limitGarbage, 100).unref();

// A reader such as `head` that has seen enough is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  const isClosed = error.code === 'EPIPE' || error.code === 'EOF'; // the latter on Windows
  if (!isClosed) console.error(`polyseme: cannot write the output: ${error.message}`);
  process.exit(isClosed ? 0 : FAILED);
});

// Past a limit on file size, the write is to fail with a message, as on a full disk.
process.on('SIGXFSZ', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : WRONG_CALL);
  console.error(`polyseme: ${messageOf(error)}`);
  const isWrongCall = error instanceof PolysemeError && error.code === 'INVALID_ARGUMENT';
  process.exitCode = isWrongCall ? WRONG_CALL : FAILED;
  process.stdin.destroy(); // an open pipe would keep the process waiting
}
