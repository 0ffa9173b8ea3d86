// Loaded with --import, it kills its process just before change number KILL_AT to the disk.
// A process that gets to its end prints how many changes it made.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const CHANGES = [
  'mkdir',
  'rename',
  'rm',
  'rmdir',
  'unlink',
  'write',
  'writev',
  'writeFile',
  'appendFile',
];
let count = 0;

for (const functions of [fs, fs.promises]) {
  for (const name of CHANGES.filter((other) => other in functions)) {
    const change = functions[name];
    functions[name] = (...args) => {
      if (++count === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
      return change(...args);
    };
  }
}
syncBuiltinESMExports();
process.on('exit', () => console.log(count));
