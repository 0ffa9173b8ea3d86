// npm runs no `prepack` when it installs from git, only `prepare`. It also runs `prepare` on every
// `npm ci` and `npm install` in a clone, which should not build anything.
import { fail } from './shell.mjs';

const isInstallFromGit = '_PACOTE_NO_PREPARE_' in process.env; // set by npm's fetcher

if (isInstallFromGit) {
  if (process.env.npm_config_global === 'true') {
    fail('npm would link to a temporary clone. Run "npm pack GIT_URL", and install its tarball.');
  }
  delete process.env.CI; // a warning from another compiler must not fail someone else's CI
  await import('./prebuild.mjs');
}
